//! What one rank does in a collective, as a list of steps.
//!
//! The steps run in order, but a send only starts its message and the next step may begin before it is
//! out. So no step may write to a place that an earlier one sent. Messages between two ranks are
//! received in the order of their sends.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// For messages without data.
    Nothing,
    Input,
    Output,
    /// Takes the size of what is put there.
    Scratch,
}

/// A block, or one of several nearly equal parts of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub area: Area,
    pub block: u32,
    pub part: u32,
    pub parts: u32,
}

impl Place {
    pub const NOTHING: Self = Self::whole(Area::Nothing, 0);
    pub const INPUT: Self = Self::input(0);
    pub const OUTPUT: Self = Self::output(0);

    const fn whole(area: Area, block: u32) -> Self {
        Self { area, block, part: 0, parts: 1 }
    }

    pub const fn input(block: u32) -> Self {
        Self::whole(Area::Input, block)
    }

    pub const fn output(block: u32) -> Self {
        Self::whole(Area::Output, block)
    }

    /// Where an operand goes if the caller folds: the other ranks' fill the output in their order.
    pub(super) fn of_delivered(operands: &[Operand], index: usize) -> Self {
        Self::output(operands[..index].iter().filter_map(Operand::sender).count() as u32)
    }

    pub fn part(self, part: usize, parts: usize) -> Self {
        Self { part: part as u32, parts: parts as u32, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Local(Place),
    From(u32),
}

impl Operand {
    pub(super) fn sender(&self) -> Option<u32> {
        match *self {
            Self::Local(_) => None,
            Self::From(rank) => Some(rank),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// One message for all of these ranks. Past the budget it moves only once all of them receive, so
    /// ranks that share several such messages take them in the same order.
    Send {
        from: Place,
        to: Vec<u32>,
    },
    Receive {
        from: u32,
        into: Place,
    },
    Copy {
        from: Place,
        into: Place,
    },
    /// Combines two or more operands, which are in rank order.
    Fold {
        operands: Vec<Operand>,
        into: Place,
    },
    /// Makes one block of several, which keep their sizes and labels.
    Wrap {
        from: Vec<Place>,
        into: Place,
    },
    Unwrap {
        from: Place,
        into: Vec<Place>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub steps: Vec<Step>,
    pub scratch_blocks: u32,
}

impl Schedule {
    pub(super) fn scratch(&mut self) -> Place {
        self.scratch_blocks += 1;
        Place::whole(Area::Scratch, self.scratch_blocks - 1)
    }

    pub(super) fn send(&mut self, from: Place, to: impl IntoIterator<Item = u32>) {
        let to: Vec<u32> = to.into_iter().collect();
        if !to.is_empty() {
            self.steps.push(Step::Send { from, to });
        }
    }

    pub(super) fn receive(&mut self, from: u32, into: Place) {
        self.steps.push(Step::Receive { from, into });
    }

    pub(super) fn receive_new(&mut self, from: u32) -> Place {
        let into = self.scratch();
        self.receive(from, into);
        into
    }

    pub(super) fn copy(&mut self, from: Place, into: Place) {
        self.steps.push(Step::Copy { from, into });
    }

    /// Combines what these ranks hold, where `me` holds `mine` and the others send theirs.
    pub(super) fn fold(&mut self, ranks: impl IntoIterator<Item = u32>, me: u32, mine: Place, into: Place) {
        let operand = |rank| if rank == me { Operand::Local(mine) } else { Operand::From(rank) };
        let operands: Vec<Operand> = ranks.into_iter().map(operand).collect();
        match operands[..] {
            [] => {}
            [Operand::From(rank)] => self.receive(rank, into),
            [Operand::Local(_)] if mine == Place::NOTHING => {}
            [Operand::Local(_)] => self.copy(mine, into),
            _ if into == Place::NOTHING => {
                operands.iter().filter_map(Operand::sender).for_each(|rank| self.receive(rank, into));
            }
            _ => self.steps.push(Step::Fold { operands, into }),
        }
    }

    pub(super) fn wrap(&mut self, from: Vec<Place>) -> Place {
        let into = self.scratch();
        self.steps.push(Step::Wrap { from, into });
        into
    }

    pub(super) fn unwrap(&mut self, from: Place, into: Vec<Place>) {
        self.steps.push(Step::Unwrap { from, into });
    }

    pub(super) fn unwrap_new(&mut self, from: Place, blocks: usize) -> Vec<Place> {
        let into: Vec<Place> = (0..blocks).map(|_| self.scratch()).collect();
        self.unwrap(from, into.clone());
        into
    }
}
