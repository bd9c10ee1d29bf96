target_sources(whet_evaluator PRIVATE
    clock.c definedness.c gates.c history.c lifetime.c ordering.c report.c views.c races.c roles.c shadow.c taint.c)
