target_sources(whet_evaluator PRIVATE fragment.c multiply.c wgmma.c)
