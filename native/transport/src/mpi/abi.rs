//! What differs between the binary interfaces of MPI libraries, as their `mpi.h` has it.

use std::ffi::c_int;

use libloading::Library;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    OpenMpi,
    /// Also Intel MPI, MVAPICH, Cray MPICH and MS-MPI.
    Mpich,
    /// Of MPI 5.
    Standard,
}

#[derive(Clone, Copy, Debug)]
pub struct Abi {
    pub family: Family,
    pub world: usize,
    pub byte: usize,
    pub errors_return: usize,
    pub any_source: c_int,
    pub any_tag: c_int,
    pub thread_serialized: c_int,
    /// The index of `MPI_SOURCE` in a status. `MPI_TAG` follows it.
    pub source_field: usize,
}

const MPICH: Abi = Abi {
    family: Family::Mpich,
    world: 0x4400_0000,
    byte: 0x4c00_010d,
    errors_return: 0x5400_0001,
    any_source: -2,
    any_tag: -1,
    thread_serialized: 2,
    source_field: 2,
};

const STANDARD: Abi = Abi {
    family: Family::Standard,
    world: 0x101,
    byte: 0x247,
    errors_return: 0x143,
    any_source: -1,
    any_tag: -2,
    thread_serialized: 2048,
    source_field: 0,
};

impl Abi {
    /// # Safety
    /// Symbols of the library that are named as MPI's must be MPI's.
    pub unsafe fn of(library: &Library) -> Result<Self, String> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: this is the function's type, and it may be called before `MPI_Init`.
        unsafe {
            type GetVersion = unsafe extern "C" fn(&mut c_int, &mut c_int) -> c_int;
            if let Ok(get_version) = library.get::<GetVersion>("MPI_Abi_get_version") {
                get_version(&mut major, &mut minor);
            }
        }
        match major {
            1 => Ok(STANDARD),
            2.. => Err(format!("it has version {major} of the standard ABI, and only version 1 is known")),
            _ if address(library, "ompi_mpi_comm_self").is_err() => Ok(MPICH),
            _ => Ok(Self {
                family: Family::OpenMpi,
                world: address(library, "ompi_mpi_comm_world")?,
                byte: address(library, "ompi_mpi_byte")?,
                errors_return: address(library, "ompi_mpi_errors_return")?,
                any_source: -1,
                any_tag: -1,
                thread_serialized: 2,
                source_field: 0,
            }),
        }
    }
}

pub fn address(library: &Library, name: &str) -> Result<usize, String> {
    // SAFETY: every symbol has an address, and nothing is read from it.
    let symbol = unsafe { library.get::<*const ()>(name) };
    symbol.map(|it| it.expose_provenance()).map_err(|_| format!("it is not an MPI library: it has no {name}"))
}
