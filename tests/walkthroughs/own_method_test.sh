#!/usr/bin/env bash
# The walkthrough on one's own method, with drawn images in place of CUB's. Usage: own_method_test.sh PROGRAM_FOLDER
[[ -n ${WSOL_TEST_PYTHON:-} ]] || exit 77
export WSOL_PYTHON=$WSOL_TEST_PYTHON OMP_NUM_THREADS=1
PATH=$1:$PATH
# shellcheck source=tests/support/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/checks.sh"
# shellcheck source=tests/walkthroughs/shrink.sh
source "$checkout/tests/walkthroughs/shrink.sh"

wsol_data demo --train_images 20 --val_images 8 --test_images 8 --image_side 64
# With a small network of timm's that needs no download.
mkdir examples
sed 's/"resnet18.a1_in1k", "pretrained": True/"test_resnet", "pretrained": False/' "$checkout/examples/gated.py" >examples/gated.py
sed 's/^dataset = CUB/dataset = Shapes/; s/--pretrained_path [^ ]*//' "$checkout/docs/walkthroughs/your-own-method.md" >page.md

"$checkout/tests/walkthroughs/follow.sh" page.md
expect_equal "the rows with seeds" "$(grep -cE '^\| *(CAM|gated) .*±' table.md)" 2
! grep 'differs from' table.md || fail "the two methods had the same conditions"
