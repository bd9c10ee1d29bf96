target_sources(whet_evaluator PRIVATE card.c choose.c device.c driver.c gpu.c library.c timing.c trace.c)
