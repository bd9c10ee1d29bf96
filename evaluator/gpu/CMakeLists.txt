target_sources(whet_evaluator PRIVATE card.c choose.c claim.c device.c driver.c gpu.c guards.c monitor.c identity.c launch.c library.c lock.c relocate.c timing.c trace.c)
