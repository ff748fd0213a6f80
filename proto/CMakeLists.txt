set(sources)
file(GLOB protos CONFIGURE_DEPENDS solvent/v1/*.proto)
foreach(proto ${protos})
  cmake_path(GET proto STEM name)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/solvent/v1/${name})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(grpc_flags)
  if(name MATCHES "_service$")
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    set(grpc_flags --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
                   --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I. --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${grpc_flags}
            solvent/v1/${name}.proto
    DEPENDS solvent/v1/${name}.proto
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  list(APPEND sources ${outputs})
endforeach()

add_custom_target(generated_sources DEPENDS ${sources})
add_library(solvent_proto STATIC ${sources})
add_dependencies(solvent_proto generated_sources)
target_precompile_headers(solvent_proto PRIVATE ${SOLVENT_COMMON_HEADERS})
target_include_directories(solvent_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(solvent_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)
