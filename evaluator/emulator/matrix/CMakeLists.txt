target_sources(whet_evaluator PRIVATE forms.c mma.c product.c quad_pairs.c transfer.c wgmma.c)
