# A C++ project of many files, on which nothing was trained or tuned. It is for timing the commands:
# `snakemake time_commands --config suite=large`.

archives:
  bullet: {package: pybullet, version: "3.2.7", sha256: 042879db8d101ac7590dee475fc6aded508b85fe1273fdbbfde1d88bd200e14f}

programs:
  bullet:
    sources:
      - "@bullet/src/LinearMath/**/*.cpp"
      - "@bullet/src/Bullet*/**/*.cpp"
      - "@bullet/Extras/Serialize/Bullet*/*.cpp"
      - large/bullet.cpp
    exclude: ["@bullet/src/Bullet3OpenCL/**/*.cpp", "@bullet/src/Bullet3Serialize/**/*.cpp"]
    include: ["@bullet/src"]
    cflags: [-DNDEBUG, -ffp-contract=off]
    runs: [{args: 150 200}, {args: 20 600}]
