target_sources(whet_evaluator PRIVATE
    assemble.c compile.c diagnostics.c headers.c nvrtc.c precompiled.c source_tokens.c statics.c whole_program.c)
