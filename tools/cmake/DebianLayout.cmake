# Run by CPack on the staged files. Debian compresses man pages, and its zsh looks for packages'
# completions in a folder of its own.

set(share ${CPACK_TEMPORARY_DIRECTORY}/program/usr/share)
if(CPACK_GENERATOR STREQUAL "DEB" AND EXISTS ${share})
  execute_process(COMMAND gzip -9n ${share}/man/man1/profconv.1 COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
