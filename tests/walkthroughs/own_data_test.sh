#!/usr/bin/env bash
# The walkthrough on one's own data, with drawn images in place of its photographs. Usage: own_data_test.sh PROGRAM_FOLDER
PATH=$1:$PATH
# shellcheck source=tests/support/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/checks.sh"
# shellcheck source=tests/walkthroughs/shrink.sh
source "$checkout/tests/walkthroughs/shrink.sh"

wsol_data demo --data_root drawn --metadata_root drawn/lists --train_images 4 --val_images 8 --test_images 60 --classes 2
mkdir -p dataset/Pets
cp -r drawn/Shapes/val new_photos
cp -r drawn/Shapes/test dataset/Birds
cp -r drawn/ShapesMasks/test/* dataset/Pets

# The boxes of the drawn test split, as a COCO export.
awk -F, '{
  split($1, parts, "/")
  if (!($1 in ids)) {
    ids[$1] = ++count
    images = images (count > 1 ? "," : "") sprintf("{\"id\": %d, \"file_name\": \"%s/%s\"}", count, parts[2], parts[3])
  }
  boxes = boxes (NR > 1 ? "," : "") sprintf("{\"image_id\": %d, \"category_id\": %d, \"bbox\": [%d, %d, %d, %d]}",
                                            ids[$1], parts[2], $2, $3, $4 - $2, $5 - $3)
} END {
  printf "{\"categories\": [{\"id\": 0, \"name\": \"0\"}, {\"id\": 1, \"name\": \"1\"}], "
  printf "\"images\": [%s], \"annotations\": [%s]}\n", images, boxes
}' drawn/lists/Shapes/test/localization.txt >drawn.json

"$checkout/tests/walkthroughs/follow.sh" "$checkout/docs/walkthroughs/your-own-data.md"
expect_text "$(<objects.report.html)" "Least certain"
expect_text "$(<train_log/probe/log.log)" "Localization was not measured"
expect_equal "the probe's metric" "$(json test.json metric)" MaxBoxAccV2
expect_equal "the birds' metric" "$(json train_log/birds/result.json metric)" MaxBoxAccV2
expect_equal "the pets' metric" "$(json train_log/pets/result.json metric)" PxAP
expect_text "$(<train_log/birds/report.html)" "<h3>Worst</h3>"
expect_equal "the count of overlays" "$(find seen -name '*.png' | wc -l)" 8
expect_text "$(json boxes.json annotations)" bbox
