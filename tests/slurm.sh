#!/bin/sh
# Runs a one-node Slurm in FOLDER until it is killed. For namespaces of its own, as SlurmTest makes them.
set -eu
cd "$1"
PATH=$PATH:/usr/sbin:/sbin
hostname node1
ip link set lo up
# Without an address besides 127.0.0.1, the resolver gives Slurm no IPv4 answers.
ip address add 127.0.0.2/8 dev lo
echo '127.0.0.1 localhost node1' >hosts
mount --bind hosts /etc/hosts

(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --force --socket="$PWD/munge" --key-file="$PWD/munge.key" --log-file="$PWD/munge.log" \
  --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed"

mkdir state spool
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=node1
SlurmUser=root
AuthInfo=socket=$PWD/munge
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=node1 CPUs=16
PartitionName=all Nodes=node1 Default=YES
END
export SLURM_CONF="$PWD/slurm.conf"
slurmctld
slurmd
until [ "$(sinfo --noheader --format=%t)" = idle ]; do sleep 0.1; done
echo ready
# The first process of a namespace has to wait for the orphans in it.
sleep infinity &
wait
