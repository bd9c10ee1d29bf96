target_sources(whet_evaluator PRIVATE bench.c energy.c measure.c pieces.c samples.c tools.c)
