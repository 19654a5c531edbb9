#!/usr/bin/env bash
# Makes these files in the current folder. Needs the wsol_data of commit 265a406, and Python with NumPy and Pillow.
set -euo pipefail
mkdir -p dataset/Old metadata/Old/{train,val,test}
python - <<'END'
import numpy as np
from PIL import Image
Image.fromarray(np.full((2, 2), 4095, np.uint16)).save("dataset/Old/train.png")
for split, mask in {"val": np.uint16([[0, 1], [1, 0]]), "test": np.uint8([[0, 1], [2, 2]])}.items():
    Image.new("L", (2, 2)).save(f"dataset/Old/{split}.png")
    Image.fromarray(mask).save(f"dataset/Old/{split}_mask.png")
END
for split in train val test; do
  echo "$split.png" >metadata/Old/$split/image_ids.txt
  echo "$split.png,0" >metadata/Old/$split/class_labels.txt
  [[ $split == train ]] || echo "$split.png,${split}_mask.png," >metadata/Old/$split/localization.txt
done
wsol_data pack --dataset Old --storage resized --resize_size 2 --crop_size 2
