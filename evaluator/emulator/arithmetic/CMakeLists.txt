target_sources(whet_evaluator PRIVATE arithmetic.c carry.c compare.c convert.c logic.c move.c video.c)
