# With SOLVENT_UNITY_BUILD, a target's sources are compiled several at a time. Even with precompiled
# headers, each compilation spends about two seconds on them, so this suits builds from scratch.

# The names that a file declares at the start of a line, which is where a namespace's members stand.
function(solvent_declared_names source result)
  file(READ ${source} text)
  string(REGEX MATCHALL "\n[A-Za-z][^][\n;({=]*" names "${text}")
  list(FILTER names EXCLUDE REGEX "^\n(namespace|template|static_assert)")
  list(TRANSFORM names REPLACE " (final|: ).*" "")
  list(TRANSFORM names STRIP)
  list(TRANSFORM names REPLACE ".* " "")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Puts each source in the first group that has room, and none of its names: two files may each have
# a private function of one name.
function(solvent_group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  list(LENGTH ARGN count)
  foreach(source ${ARGN})
    solvent_declared_names(${source} names)
    foreach(group RANGE ${count})
      set(unclaimed ${names})
      list(REMOVE_ITEM unclaimed ${names_${group}})
      list(LENGTH members_${group} size)
      if(size LESS 8 AND "${unclaimed}" STREQUAL "${names}")
        list(APPEND names_${group} ${names})
        list(APPEND members_${group} ${source})
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        break()
      endif()
    endforeach()
  endforeach()
endfunction()
