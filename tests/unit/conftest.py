import gc

# As foxctl does. Each full collection walks every imported module, and the tests make millions of small objects.
gc.set_threshold(200_000)
