cmake_minimum_required(VERSION 3.16)
project(run_scene C)

find_package(jostle 0.1 REQUIRED)

add_executable(run_scene run_scene.c)
target_link_libraries(run_scene PRIVATE jostle::jostle)

add_executable(run_scene_static run_scene.c)
target_link_libraries(run_scene_static PRIVATE jostle::static)
