target_sources(whet_evaluator PRIVATE arithmetic.c compare.c convert.c move.c)
