target_sources(whet_evaluator PRIVATE
    clock.c definedness.c ordering.c races.c roles.c shadow.c taint.c)
