# shellcheck shell=bash
# Sourced by slurm/submit. Of one option given twice sbatch takes the last, but two options that ask for the same thing
# in different ways are an error, or are both honoured. So a user's option must replace the site's other way.

refuse() {
  echo "error: $*" >&2
  exit 2
}

# Prints "gpu" for gpu:a100:4 or gres/gpu:4.
gres_kind() {
  local entry=${1#gres[:/]}
  echo "${entry%%:*}"
}

# Prints the long name of the sbatch option in a word, and for lists of resources, each kind that matters here.
option_names() {
  case $1 in
    --gres=*) echo "gres:$(gres_kind "${1#*=}")" ;;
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
    gres:*) echo "$1" ;;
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

# one_to_a_word NAME WORD...: sets the array NAME to the options, with each value in its option's word, and with a
# --gres for each entry of a list.
one_to_a_word() {
  local -n result=$1
  local joined=() word entry
  for word in "${@:2}"; do
    if [[ $word == -* ]]; then
      joined+=("$word")
    elif [[ ${joined[-1]} == --* ]]; then
      joined[-1]+="=$word"
    else
      joined[-1]+=$word
    fi
  done
  result=()
  for word in ${joined[@]+"${joined[@]}"}; do
    if [[ $word == --gres=* ]]; then
      for entry in $(tr , ' ' <<<"${word#*=}"); do result+=("--gres=$entry"); done
    else
      result+=("$word")
    fi
  done
}

# Prints how many GPUs the options ask for on each node, or nothing if they do not say it that way.
gpus_on_a_node() {
  local word entry total=''
  for word in "$@"; do
    [[ $(option_names "$word") == @(gres:gpu|gpus-per-node) ]] || continue
    for entry in $(tr , ' ' <<<"${word#*=}"); do
      if [[ $entry =~ (^|:)([0-9]+)$ ]]; then total=$((total + BASH_REMATCH[2])); else total=$((total + 1)); fi
    done
  done
  echo "$total"
}

# Refuses a user's option that the batch scripts cannot work with.
check_option() {
  case $1 in
    --array* | -a*) refuse "for a job array, give a sweep the flag --array_size N" ;;
    --signal*) refuse "a job saves on the signal that this script asks for; set SITE_WARNING_SECONDS in place of $1" ;;
    --wrap*) refuse "this script submits its own batch scripts, so it cannot take --wrap" ;;
    --export=[Nn][Oo][Nn][Ee] | --export=[Nn][Ii][Ll] | --export-file*)
      refuse "a job needs the environment that it is submitted from; in place of $1, unset what it should not see"
      ;;
    --gpus-per-task=*) [[ $1 == *[=:][01] ]] || refuse "a rank uses one GPU; in place of $1, ask for more tasks" ;;
  esac
}

# merge_options SITE_OPTION... -- USER_OPTION...: sets merged_options to the site's that still stand, then the user's.
merge_options() {
  local words=() site user word name given='' displaced='' nodes='' tasks='' tasks_per_node='' site_tasks_per_node=''
  while [[ $1 != -- ]]; do words+=("$1") && shift; done
  one_to_a_word site "${words[@]}"
  one_to_a_word user "${@:2}"

  for word in ${user[@]+"${user[@]}"}; do
    for name in $(option_names "$word"); do
      given+=" $name "
      displaced+=" $(displaced_by "$name") "
    done
    if [[ $word =~ ^(-N|--nodes=)([1-9][0-9]*)$ ]]; then nodes=${BASH_REMATCH[2]}; fi
    if [[ $word =~ ^(-n|--ntasks=)([1-9][0-9]*)$ ]]; then tasks=${BASH_REMATCH[2]}; fi
    if [[ $word == --ntasks-per-node=* ]]; then tasks_per_node=${word#*=}; fi
  done
  for word in "${site[@]}"; do
    if [[ $word == --ntasks-per-node=* ]]; then site_tasks_per_node=${word#*=}; fi
  done

  words=()
  for word in "${site[@]}"; do
    for name in $(option_names "$word"); do
      [[ $displaced != *" $name "* && ! ($name == gres:* && $given == *' gres:none '*) ]] || continue 2
    done
    # Where the site has a GPU for each rank, the GPUs follow the user's ranks.
    if [[ -n $tasks_per_node && -n $site_tasks_per_node && $(gpus_on_a_node "$word") == "$site_tasks_per_node" ]]; then
      if [[ $word =~ ^(.*[=:])[0-9]+$ ]]; then word=${BASH_REMATCH[1]}$tasks_per_node; else word+=:$tasks_per_node; fi
    fi
    words+=("$word")
  done

  # Each GPU needs a rank, and a count of GPUs says nothing of ranks.
  if [[ $given != *' ntasks'* ]]; then
    local gpus
    gpus=$(gpus_on_a_node ${user[@]+"${user[@]}"})
    if ((gpus > 0)); then words+=(--ntasks-per-node="$gpus"); fi
    if [[ $given == *' gpus '* ]]; then words+=(--gpus-per-task=1); fi
    [[ $given != *' gpus-per-socket '* ]] || refuse "with --gpus-per-socket, give --ntasks-per-node too: one for each GPU"
  fi
  # SLURM would fill the first node with ranks, while every node has as many GPUs.
  if [[ -n $nodes && -n $tasks && $given != *' ntasks-per-gpu '* ]]; then
    words+=(--ntasks-per-node=$(((tasks + nodes - 1) / nodes)))
  fi

  # sbatch takes only the last --gres, and only the variables of the last --export.
  local gres='' exports=ALL
  merged_options=()
  for word in "${words[@]}" ${user[@]+"${user[@]}"}; do
    case $word in
      --gres=*) gres+=,${word#*=} ;;
      --export=[Aa][Ll][Ll]) ;;
      --export=[Aa][Ll][Ll],*) exports+=,${word#*,} ;;
      --export=*) exports+=,${word#*=} ;;
      *) merged_options+=("$word") ;;
    esac
  done
  merged_options+=(--export="$exports" ${gres:+"--gres=${gres#,}"})
}
