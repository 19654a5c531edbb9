#!/usr/bin/env bash
# Runs COMMAND on node1 of a real two-node SLURM cluster that exists only while it runs.
# Usage, as root: slurm/local_cluster.sh COMMAND...      Needs Debian's slurmctld slurmd slurm-client munge iproute2.
#
# The nodes have their own host names, shared memory and network namespaces, joined by a veth pair and to nothing else.
# They share this machine's files and cores. All processes are in a PID namespace, so none outlives the command, and
# neither does what they put in TMPDIR.
set -euo pipefail
PATH=$PATH:/usr/sbin

fail() {
  echo "error: $*" >&2
  exit 2
}

if [[ -z ${WSOL_CLUSTER_DIR:-} ]]; then
  (($# > 0)) || fail "usage: $0 COMMAND..."
  ((EUID == 0)) || fail "making namespaces needs root"
  for program in slurmctld slurmd sbatch munged ip; do
    type -P $program >/dev/null || fail "$program is missing; install slurmctld slurmd slurm-client munge iproute2"
  done
  WSOL_CLUSTER_DIR=$(mktemp -d)
  export WSOL_CLUSTER_DIR
  trap 'rm -rf "$WSOL_CLUSTER_DIR"' EXIT
  setpriv --pdeathsig KILL unshare --pid --kill-child --mount-proc --net --uts "$BASH" "${BASH_SOURCE[0]}" "$@"
  exit
fi

state=$WSOL_CLUSTER_DIR
unset WSOL_CLUSTER_DIR
# Open MPI names a job's temporary folder after mpirun's process id, which another PID namespace may be using too. The
# job that ended first would remove the other's files.
export TMPDIR=$state/tmp
mkdir "$TMPDIR"
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=node1
SlurmUser=root
AuthInfo=socket=$state/munge.socket,cred_expire=10
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/%n
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1
KillWait=5
MinJobAge=3600
# A job of the partition "urgent" preempts others, which are requeued: those of "grace" after two minutes' notice.
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
# More cores than there are, so that several jobs can run at once.
SlurmdParameters=config_overrides
GresTypes=gpu,scratch
NodeName=node[1-2] Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=65536 Gres=gpu:4,scratch:1000
PartitionName=main Nodes=ALL Default=YES PriorityTier=1
PartitionName=grace Nodes=ALL PriorityTier=1 GraceTime=120
PartitionName=urgent Nodes=ALL PriorityTier=2
CONF
# GPUs that can be asked for, though not used: SLURM wants a device file for each.
for card in 0 1 2 3; do ln -s /dev/null "$state/gpu$card"; done
printf '%s\n' "Name=gpu File=$state/gpu[0-3]" 'Name=scratch Count=1000 Flags=CountOnly' >"$state/gres.conf"

printf '127.0.0.1 localhost\n10.77.0.1 node1\n10.77.0.2 node2\n' >"$state/hosts"
mount --bind "$state/hosts" /etc/hosts

# become_node NUMBER, in that node's namespaces.
become_node() {
  hostname "node$1"
  mount -t tmpfs none /dev/shm
  ip link set lo up
  ip address add "10.77.0.$1/24" dev "eth$1"
  ip link set "eth$1" up
}
export -f become_node
# Not `ip netns exec`, which hides the cgroup mount that slurmd needs.
touch "$state/net2"
unshare --net="$state/net2" true
ip link add eth1 type veth peer name eth2 netns "$state/net2"
become_node 1

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" --pid-file="$state/munge.pid" \
  --seed-file="$state/munge.seed" --log-file="$state/munge.log" 2>/dev/null
slurmctld -D &>"$state/controller.log" &
slurmd -D &>"$state/node1.log" &
nsenter --net="$state/net2" unshare --uts --mount "$BASH" -ec 'become_node 2; exec slurmd -D' &>"$state/node2.log" &

until [[ $(sinfo --noheader --partition=main --states=idle --format=%D 2>/dev/null) == 2 ]]; do
  ((SECONDS < 60)) || fail "the cluster did not start: $(tail "$state"/*.log)"
  sleep 0.2
done
"$@"
