target_sources(whet_evaluator PRIVATE
    host_calls.c launcher.c limits.c plan.c runner.c)
