# shellcheck shell=bash
# Sourced after checks.sh. Puts a wsol_dist first on PATH that trains at a small size, whatever a walkthrough asks for.
mkdir shrunk
cat >shrunk/wsol_dist <<SCRIPT
#!/usr/bin/env bash
small=(--architecture tiny --pretrained FALSE --epochs 1 --resize_size 72 --crop_size 64 --device cpu --workers 1)
[[ \$* != *probe* ]] || small+=(--architecture tiny_vit)
case \$1 in
predict) [[ \$* == *--checkpoint* ]] || set -- "\$@" --architecture tiny_vit --eval_size 64 ;;
--* | train) set -- "\$@" "\${small[@]}" ;;
sweep) set -- "\$@" "\${small[@]}" --trials 1 --repeats 2 ;;
check) [[ \$* == *--method_file* ]] || set -- "\$@" --architecture tiny --wsol_method cam --device cpu ;;
esac
exec "$(type -P wsol_dist)" "\$@"
SCRIPT
chmod +x shrunk/wsol_dist
PATH=$PWD/shrunk:$PATH
