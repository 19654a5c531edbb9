# shellcheck shell=bash
# Sourced by the other scripts here.

# Unsets what SLURM, and a launcher under it, told the job or allocation that this shell runs in. sbatch passes on every
# SLURM_* variable whatever --export says, and sets only those that apply to the new job. The rest would give that job
# another's task count, memory, array index or restart count. Variables that configure SLURM's commands stay.
forget_enclosing_job() {
  [[ -n ${SLURM_JOB_ID:-} ]] || return 0
  local name
  for name in $(compgen -e); do
    case $name in
      SLURM_CONF | SLURM_CONF_SERVER | SLURM_CLUSTERS | SLURM_JWT | SLURM_MPI_TYPE | SLURM_TIME_FORMAT | PMIX_MCA_*) ;;
      SLURM_* | SLURMD_* | SRUN_* | SBATCH_MEM_BIND* | PMI_* | PMIX_* | OMPI_COMM_WORLD_*) unset "$name" ;;
      CUDA_VISIBLE_DEVICES | ROCR_VISIBLE_DEVICES | GPU_DEVICE_ORDINAL | ZE_AFFINITY_MASK) unset "$name" ;;
    esac
  done
}
