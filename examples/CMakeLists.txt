cmake_minimum_required(VERSION 3.13)
project(gputopo-examples C)

find_package(gputopo REQUIRED)
find_package(Threads REQUIRED)

foreach(example list-devices locality pools)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} gputopo::gputopo Threads::Threads)
endforeach()
