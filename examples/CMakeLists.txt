cmake_minimum_required(VERSION 3.13)
project(gputopo-examples C)

find_package(gputopo REQUIRED)

foreach(example list-devices locality near-gpu)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} gputopo::gputopo)
endforeach()
