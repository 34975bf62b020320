-- packages.lua: from each package and from a fresh clone, the example runs and a plugin builds, outside the checkout.
local command = require "support.command"
local files = require "support.files"
local kit = require "support.kit"
local test = require "support.test"

--- What the example and the bond template need. The rest of a clone would take minutes to build.
local TARGETS = "orrery cpu prmtop rst7 lattice types topology hydrogen-mass lennard-jones harmonic-bond " ..
                "harmonic-angle periodic-torsion scaled-pair clusters pme constraints leapfrog l-bfgs " ..
                "v-rescale c-rescale remove-momentum kinetics energies trajectory xtc coordinates"

---@param prefix string from the scratch folder
local function try(prefix)
  local folder = files.new_name("away")
  command.shell(kit.QUICK .. kit.UNOPTIMIZED .. ([[
    set -e; prefix=$PWD/%s; PATH=$prefix/bin:$PATH; mkdir %s; cd %s
    orrery run "$prefix/share/orrery/examples/peptide/run.yaml" minimizer.max_steps=30 'run.duration=5 steps'
    orrery plugin new spring --kind bond; cd spring
    cmake -B build -DCMAKE_PREFIX_PATH="$prefix"; cmake --build build
    orrery run run.yaml run.steps=5]]):format(prefix, folder, folder), 0)
  test.mentions(files.read(folder .. "/run.out/energy.csv"), "torsion")
  test.mentions(files.read(folder .. "/spring/run.out/energy.csv"), "spring")
end

local function pack(generator)
  command.shell(("cpack --config %s -G %s -B packages"):format(command.quote(kit.build_tree .. "/CPackConfig.cmake"),
                                                               generator), 0)
end

test.case("the archive", function()
  pack("TGZ")
  command.shell("mkdir archive && tar -xf packages/orrery-*.tar.gz -C archive --strip-components 1", 0)
  try("archive")
  files.write("mbar.lua", 'require("orrery.analysis").mbar { states = { { samples = { { 1 } } } }, temperature = 1 }')
  command.shell("archive/bin/orrery run mbar.lua", 0)
  -- The libraries in its lib/ come first, as those of a conda environment must.
  command.shell("cp \"$(ldd archive/lib/orrery/cpu.so | awk '/libfftw3f/ { print $3 }')\" archive/lib", 0)
  test.mentions(command.shell("ldd archive/bin/orrery archive/lib/orrery/cpu.so", 0),
                "liblua%S* => [^\n]*archive", "libfftw3f%S* => [^\n]*archive")
  test.mentions(files.read("archive/share/doc/orrery/LICENSE.lua.txt"), "PUC%-Rio.*Permission is hereby granted")
end)

if os.execute("command -v dpkg-shlibdeps >/dev/null") then
  test.case("the Debian package", function()
    pack("DEB")
    local depends = command.shell("dpkg-deb --field packages/orrery_*.deb Depends", 0)
    test.mentions(depends, "libyaml", "liblua5%.4", "libfftw3%-single", "libfftw3%-double", "libgomp", "libxxhash",
                  "cmake")
    assert(not depends:find "mpi", "MPI should be optional: " .. depends)
    command.shell("dpkg-deb --extract packages/orrery_*.deb debian", 0)
    try("debian/usr")
  end)
else
  print("skip  the Debian package: there is no dpkg-shlibdeps")
end

if files.exists(test.root .. "/.git") then
  test.case("a clone", function()
    command.shell("git clone --quiet --depth 1 " .. command.quote("file://" .. test.root) .. " clone", 0)
    command.shell(kit.UNOPTIMIZED .. "cd clone && cmake -B build -DORRERY_ISAS=BASE -DORRERY_TESTS=OFF " ..
                  "-DORRERY_MPI=OFF && cmake --build build --target " .. TARGETS, 0)
    try("clone/build")
  end)
else
  print("skip  a clone: this is no git checkout")
end

test.finish()
