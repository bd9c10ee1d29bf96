whet_test(matrices whet_test_rig)
