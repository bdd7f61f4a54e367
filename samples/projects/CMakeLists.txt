# cmake -B build -DCMAKE_Fortran_COMPILER=cufc && cmake --build build && build/smoothing
cmake_minimum_required(VERSION 3.18)
project(smoothing LANGUAGES Fortran)

add_library(smooth src/smoothing.f90)
target_compile_options(smooth PUBLIC -cuda)

add_executable(smoothing app/main.f90)
target_link_libraries(smoothing smooth)
