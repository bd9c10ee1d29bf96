add_library(whet_profiles STATIC)
whet_embed(whet_profiles HARDWARE_PROFILES profiles *.json)
target_sources(whet_evaluator PRIVATE hardware.c occupancy.c profiles.c rates.c)
target_link_libraries(whet_evaluator PRIVATE whet_profiles)
