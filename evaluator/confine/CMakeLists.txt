pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET GLOBAL libseccomp>=2.5)
target_sources(whet_evaluator PRIVATE broker.c confine.c filter.c folder.c trap.c)
target_link_libraries(whet_evaluator PUBLIC PkgConfig::SECCOMP)
