"""Prints a run's events as TensorBoard's own reader gives them, with nothing purged: a line for each tag."""

import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

events = EventAccumulator(sys.argv[1], {"scalars": 0, "images": 0}, purge_orphaned_data=False).Reload()
for tag in sorted(events.Tags()["scalars"]):
    if tag != "train/images_per_second":
        print(tag, *(f"{event.step}:{event.value:.4f}" for event in events.Scalars(tag)))
for tag in sorted(events.Tags()["images"]):
    print(tag, *(f"{event.step}:{event.width}x{event.height}" for event in events.Images(tag)))
if not all(event.value > 0 for event in events.Scalars("train/images_per_second")):
    sys.exit("a rate of images is not positive")
