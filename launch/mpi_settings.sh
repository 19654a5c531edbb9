# shellcheck shell=bash
# Sourced by the launch scripts and by a bundle's programs.

# wsol_set_up_mpi [COMMAND...]: sets Open MPI up for COMMAND. Whatever the user has set wins.
wsol_set_up_mpi() {
  if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
  # Open MPI otherwise gives each rank one core, which starves its loader threads.
  export PRTE_MCA_hwloc_default_binding_policy=${PRTE_MCA_hwloc_default_binding_policy:-none}
  # Outside a batch job all ranks share this machine, unless the command names hosts or submits a job.
  local elsewhere=' (--?(H|host|hostfile|machinefile)[ =]|([^ ]*/)?(sbatch|salloc|srun|qsub|bsub|slurm/submit) )'
  local setting
  for setting in ${WSOL_ONE_MACHINE:-}; do unset "$setting"; done # Inherited, as from `launch/run.sh bash`.
  export WSOL_ONE_MACHINE=
  if [[ -z ${SLURM_JOB_ID:-}${PBS_JOBID:-}${LSB_JOBID:-}${PMIX_RANK:-} && ! " $* " =~ $elsewhere ]]; then
    # UCX is then unused, but every process would still spend 0.4 s on hooking its memory calls.
    for setting in OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
      UCX_MEM_EVENTS=no; do
      [[ -v ${setting%=*} ]] || export "${setting?}" WSOL_ONE_MACHINE+=" ${setting%=*}"
    done
  fi
}
