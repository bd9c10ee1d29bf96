target_sources(whet_evaluator PRIVATE
    assemble.c compile.c diagnostics.c headers.c source_tokens.c statics.c)
