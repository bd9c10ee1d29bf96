target_sources(whet_evaluator PRIVATE card.c choose.c device.c driver.c gpu.c guards.c monitor.c launch.c library.c relocate.c timing.c trace.c)
