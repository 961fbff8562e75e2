"""Networks, the device that they run on, and the batches that they are fed."""
