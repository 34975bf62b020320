-- kit.lua: builds plugins outside the tree, as their authors do, but for the base instruction set alone.
local command = require "support.command"
local files = require "support.files"

local kit = {}

kit.build_tree = assert(os.getenv("ORRERY_TEST_BUILD"), "ORRERY_TEST_BUILD must name the build tree")
kit.here = command.shell("pwd", 0):match("[^\n]*")
kit.has_test_gpu = files.exists(kit.build_tree .. "/tests/plugins/test-gpu.so")

files.write("quick.cmake", 'set(ORRERY_ISAS BASE CACHE STRING "")\n')
--- Begins a shell line. CMake then skips the other instruction sets, and no GPU is visible.
kit.QUICK = ("export CMAKE_TOOLCHAIN_FILE=%s CUDA_VISIBLE_DEVICES= OMP_NUM_THREADS=1; "):format(
  command.quote(kit.here .. "/quick.cmake"))
--- Follows that, since optimizing is most of a build's time.
kit.UNOPTIMIZED = "export CMAKE_BUILD_TYPE=None CFLAGS='-Og -Wall -Wextra -Werror'; "
--- In its place, for a pair term that is then run for long.
kit.LIGHTLY_OPTIMIZED = kit.UNOPTIMIZED:gsub("%-Og", "-O1")

--- Builds the projects that `orrery plugin new` wrote, as one, each into its own build/.
---@param prefix string
---@param names string[]
function kit.build(prefix, names)
  local project = files.new_name("together")
  local lines = { "cmake_minimum_required(VERSION 3.20)", "project(together LANGUAGES C)" }
  for _, name in ipairs(names) do
    lines[#lines + 1] = ("add_subdirectory(../%s ${CMAKE_SOURCE_DIR}/../%s/build)"):format(name, name)
  end
  command.shell("mkdir " .. project, 0)
  files.write(project .. "/CMakeLists.txt", table.concat(lines, "\n"))
  command.shell(kit.QUICK .. kit.UNOPTIMIZED ..
    ("cd %s && cmake -B build -DCMAKE_PREFIX_PATH=%s && cmake --build build"):format(project, command.quote(prefix)), 0)
end

--- Replaces plain text that occurs in the file.
---@param path string
---@param old string
---@param new string
function kit.edit(path, old, new)
  local text = files.read(path)
  local first, last = text:find(old, 1, true)
  assert(first, ("%s has no '%s'"):format(path, old))
  files.write(path, text:sub(1, first - 1) .. new .. text:sub(last + 1))
end

return kit
