# shellcheck shell=bash
# Sourced by slurm/submit. Of one option given twice sbatch takes the last, but two options that ask for the same thing
# in different ways are an error, or are both honoured. So a user's option must replace the site's other way.

# Prints the long name of the sbatch option in a word, and for lists of resources, each kind that matters here.
option_names() {
  case $1 in
    --gres=*gpu* | --gres=none) echo gres:gpu ;;
    --tres-per-task=*)
      [[ $1 != *cpu* ]] || echo cpus-per-task
      [[ $1 != *gpu* ]] || echo gpus-per-task
      echo tres-per-task
      ;;
    --*) echo "${1:2}" | cut -d = -f 1 ;;
    -B*) echo extra-node-info ;;
    -G*) echo gpus ;;
    -N*) echo nodes ;;
    -S*) echo core-spec ;;
    -c*) echo cpus-per-task ;;
    -n*) echo ntasks ;;
    -s) echo oversubscribe ;;
  esac
}

# Prints the names of the options that give way to the one named.
displaced_by() {
  local gpu_counts='gres:gpu gpus gpus-per-node gpus-per-socket gpus-per-task'
  case $1 in
    mem | mem-per-cpu | mem-per-gpu) echo mem mem-per-cpu mem-per-gpu ;;
    cpus-per-task | cpus-per-gpu) echo cpus-per-task cpus-per-gpu ;;
    gres:gpu | gpus-per-node) echo "$gpu_counts" ;;
    gpus-per-socket | gpus-per-task) echo "$gpu_counts" ntasks-per-gpu ;;
    gpus) echo "$gpu_counts" nodes ntasks ntasks-per-node ;;
    ntasks) echo nodes ;; # A total decides how many nodes are needed.
    ntasks-per-gpu) echo ntasks ntasks-per-node gpus-per-socket gpus-per-task tres-per-task ;;
    ntasks-per-node) echo ntasks ntasks-per-gpu ;;
    tres-per-task) echo ntasks-per-gpu ;;
    exclusive | oversubscribe) echo exclusive oversubscribe ;;
    core-spec | thread-spec) echo core-spec thread-spec ;;
    hint) echo ntasks-per-core threads-per-core cores-per-socket sockets-per-node extra-node-info ;;
    ntasks-per-core | threads-per-core | cores-per-socket | sockets-per-node | extra-node-info) echo hint ;;
  esac
}

# merge_options SITE_OPTION... -- USER_OPTION...: sets merged_options to the site's that still stand, then the user's.
merge_options() {
  local site=() word name given='' displaced='' nodes='' tasks=''
  while [[ $1 != -- ]]; do
    # The site may write a value as a word of its own.
    if [[ $1 == -* ]]; then
      site+=("$1")
    elif [[ ${site[-1]} == --* ]]; then
      site[-1]+="=$1"
    else
      site[-1]+=$1
    fi
    shift
  done
  shift

  for word in "$@"; do
    for name in $(option_names "$word"); do
      given+=" $name "
      displaced+=" $(displaced_by "$name") "
    done
    if [[ $word =~ ^(-N|--nodes=)([1-9][0-9]*)$ ]]; then nodes=${BASH_REMATCH[2]}; fi
    if [[ $word =~ ^(-n|--ntasks=)([1-9][0-9]*)$ ]]; then tasks=${BASH_REMATCH[2]}; fi
  done

  merged_options=()
  for word in "${site[@]}"; do
    for name in $(option_names "$word"); do
      [[ $displaced != *" $name "* ]] || continue 2
    done
    merged_options+=("$word")
  done
  # A total of GPUs says nothing of ranks, and each GPU needs one.
  if [[ $given == *' gpus '* && $given != *' ntasks'* ]]; then merged_options+=(--gpus-per-task=1); fi
  # SLURM would fill the first node with ranks, while every node has as many GPUs.
  if [[ -n $nodes && -n $tasks && $given != *' ntasks-per-gpu '* ]]; then
    merged_options+=(--ntasks-per-node=$(((tasks + nodes - 1) / nodes)))
  fi
  merged_options+=("$@")
}
