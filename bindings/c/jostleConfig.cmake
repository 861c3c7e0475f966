# find_package(jostle) gives the targets jostle::jostle, which is the shared library, and jostle::static.
if(NOT TARGET jostle::jostle)
    get_filename_component(_jostle_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    add_library(jostle::jostle SHARED IMPORTED)
    set_target_properties(jostle::jostle PROPERTIES
        IMPORTED_LOCATION "${_jostle_prefix}/lib/libjostle.so.0"
        INTERFACE_INCLUDE_DIRECTORIES "${_jostle_prefix}/include")
    add_library(jostle::static STATIC IMPORTED)
    set_target_properties(jostle::static PROPERTIES
        IMPORTED_LOCATION "${_jostle_prefix}/lib/libjostle.a"
        INTERFACE_INCLUDE_DIRECTORIES "${_jostle_prefix}/include"
        INTERFACE_LINK_LIBRARIES "pthread;dl;m")
    unset(_jostle_prefix)
endif()
