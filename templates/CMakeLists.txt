cmake_minimum_required(VERSION 3.20)
project(my-plugin LANGUAGES C)

find_package(Orrery REQUIRED)
orrery_add_plugin(my-plugin MY_FILES)
