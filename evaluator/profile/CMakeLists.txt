target_sources(whet_evaluator PRIVATE
    census.c chain.c counters.c model.c profile.c sample.c sharing.c)
