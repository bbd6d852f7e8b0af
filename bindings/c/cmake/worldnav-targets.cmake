# Declares the libraries that cargo has built, and lists their files in worldnav_LIBRARY_FILES.
function(worldnav_add_targets libraries headers)
  set(shared "${libraries}/${CMAKE_SHARED_LIBRARY_PREFIX}worldnav_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(static "${libraries}/${CMAKE_STATIC_LIBRARY_PREFIX}worldnav_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
  set(files "${shared}" "${static}")

  add_library(worldnav::shared SHARED IMPORTED GLOBAL)
  add_library(worldnav::static STATIC IMPORTED GLOBAL)
  set_target_properties(worldnav::shared PROPERTIES
    IMPORTED_LOCATION "${shared}" IMPORTED_NO_SONAME TRUE)
  set_target_properties(worldnav::static PROPERTIES IMPORTED_LOCATION "${static}")
  set_target_properties(worldnav::shared worldnav::static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${headers}")

  # A static library leaves it to the program to link what Rust's standard library needs.
  if(WIN32)
    set_target_properties(worldnav::shared PROPERTIES IMPORTED_IMPLIB "${shared}.lib")
    list(APPEND files "${shared}.lib")
    target_link_libraries(worldnav::static INTERFACE ntdll userenv ws2_32 dbghelp)
  else()
    find_package(Threads REQUIRED)
    target_link_libraries(worldnav::static INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
  endif()
  set(worldnav_LIBRARY_FILES "${files}" PARENT_SCOPE)
endfunction()
