# shellcheck shell=bash disable=SC2034 # The other scripts here read these.
# All that depends on your cluster. Edit it, or name a file of changes to it in WSOL_SITE.

# Options of sbatch. Those given to slurm/submit win over them, and replace any that they exclude.
SITE_ALL_JOBS=(--nodes=1 --time=04:00:00) # Add --account=..., --qos=...
# Training, evaluation and sweeps: a rank for each GPU, and cores for its loader. Add --partition=...
SITE_GPU_JOBS=(--ntasks-per-node=4 --gres=gpu:4 --cpus-per-task=8 --mem-per-cpu=3G)
SITE_PACK_JOBS=(--ntasks-per-node=8 --cpus-per-task=2 --mem-per-cpu=2G)

# Data flags for every command, such as (--data_root /datasets --shard_root "$SCRATCH/shards"). The job's own win.
SITE_FLAGS=()

# How long before its time limit a job is told to stop. It must cover a validation pass, a save and 30 seconds more.
SITE_WARNING_SECONDS=180
# A job that has started again this often, for any reason, requeues itself only when it is preempted.
SITE_MAX_REQUEUES=10

# Where wsol_dist, wsol_data and mpirun come from. "checkout" is what launch/run.sh builds, "path" is your PATH, and a
# folder goes before your PATH.
if [[ -e $WSOL_SLURM_DIR/../launch/setup.sh ]]; then
  SITE_PROGRAMS=checkout
elif [[ -x $WSOL_SLURM_DIR/../../../bin/wsol_dist ]]; then # An installation or a bundle, from its share/wsol/slurm.
  SITE_PROGRAMS=$(cd "$WSOL_SLURM_DIR/../../../bin" && pwd)
else
  SITE_PROGRAMS=path
fi
# The checkout's build. It is stated because login nodes have no GPU to tell by.
WSOL_DEVICE=${WSOL_DEVICE:-cuda}
# (srun --mpi=pmix) works if SLURM's PMIx suits the Open MPI in use.
SITE_LAUNCHER=(mpirun --bind-to none)

# `module load` and exports, such as NCCL_SOCKET_IFNAME or HF_HOME, go here. This file is read on submission and again
# at the start of each job.
