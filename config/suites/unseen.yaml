# The libraries of config/releases.yaml that no predictor was trained or tuned on, to score predictors:
# `snakemake all_tables --config suite=config/suites/unseen.yaml`. Never train on it.

archives:
  libdeflate: {package: deflate, version: "0.8.1", sha256: 1bba0e70d3885f5135f00c17a42aef98d9dc817daf9a56df7dcc92174f4d2cda}
  yyjson: {package: yyjson, version: "4.0.6", sha256: fcd4dc15c1e39a30bf9fa85d56903029111506860fc3080ab0d81c6c6dacaa8c}
  llhttp: {package: httptools, version: "0.7.1", sha256: abd72556974f8e7c74a259655924a717a2365b236c882c3f6f8a45fe94703ac9}
  rapidjson: {package: python-rapidjson, version: "1.23", sha256: 0f845daeb26be147f5720a8c410308235092bb4fbb81ea408aa77203e26296fb}
  zstd: {package: zstandard, version: "0.25.0", sha256: 7713e1179d162cf5c7906da876ec2ccb9c3a9dcbdffef0cc7f70c3667a205f0b}
  duktape: {package: dukpy, version: "0.5.0", sha256: 079fe2d65ac5e24df56806c6b4e1a26f92bb7f13dc764f4fb230a6746744c1ad}
  hiredis: {package: hiredis, version: "3.2.1", sha256: 5a5f64479bf04dd829fe7029fad0ea043eac4023abc6e946668cbbec3493a78d}
  croaring: {package: pyroaring, version: "1.0.3", sha256: cd7392d1c010c9e41c11c62cd0610c8852e7e9698b1f7f6c2fcdefe50e7ef6da}
  tomlplusplus: {package: pytomlpp, version: "1.1.0", sha256: 61a0f73e7ba2fe8bba4e99ce6d2701491885850b53aad8f3e46d03c4b31e594d}
  pugixml: {package: pugixml, version: "0.8.0", sha256: 0f05bee514c59f76892f12c5dfc8270a09909f1d7730218540ce3aca3188ae92}
  ada: {package: ada-url, version: "4.1.2", sha256: 3e484e39ea286f42f0fb36bec21e44b877da43299eae79f9efd2c320de502952}

programs:
  libdeflate:
    sources: ["@libdeflate/libdeflate/lib/*.c", "@libdeflate/libdeflate/lib/x86/*.c", "@libdeflate/libdeflate/lib/arm/*.c", ../releases/libdeflate.c]
    include: ["@libdeflate/libdeflate"]
    cflags: [-DNDEBUG, -DLIBDEFLATE_ASSEMBLER_DOES_NOT_SUPPORT_AVX512VNNI, -DLIBDEFLATE_ASSEMBLER_DOES_NOT_SUPPORT_VPCLMULQDQ]
    ldflags: [-lm]
    runs: [{args: "{input} 1", inputs: ["@libdeflate/libdeflate/lib/deflate_*press.c"]}]

  yyjson:
    sources: ["@yyjson/yyjson/yyjson.c", ../releases/yyjson.c]
    include: ["@yyjson/yyjson"]
    cflags: [-DNDEBUG]
    ldflags: [-lm]
    runs: [{args: 1 2000 2}, {args: 2 300 5}]

  llhttp:
    sources: ["@llhttp/vendor/llhttp/src/*.c", ../releases/llhttp.c]
    include: ["@llhttp/vendor/llhttp/include"]
    cflags: [-DNDEBUG]
    ldflags: [-lm]
    runs: [{args: 1 500 2}, {args: 2 2000 1}]

  rapidjson:
    sources: [../releases/rapidjson.cpp]
    include: ["@rapidjson/rapidjson/include"]
    cflags: [-DNDEBUG]
    ldflags: [-lm]
    runs: [{args: 1 2000 2}, {args: 2 300 5}]

  zstd:
    sources: ["@zstd/zstd/*.c", ../releases/zstd.c]
    include: ["@zstd/zstd"]
    cflags: [-DNDEBUG]
    ldflags: [-lm]
    runs: [{args: "{input} 1", inputs: ["@zstd/zstd/zstd.h", "@zstd/README.rst"]}]

  duktape:
    sources: ["@duktape/src/duktape/duktape.c", ../releases/duktape.c]
    include: ["@duktape/src/duktape"]
    cflags: [-DNDEBUG]
    ldflags: [-lm]
    runs: [{args: "{input} 1", inputs: ["@duktape/dukpy/jsmodules/less/less/parser/parser.js", "@duktape/src/duktape/duktape.h"]}]

  hiredis:
    sources: ["@hiredis/vendor/hiredis/[ahnr]*.c", "@hiredis/vendor/hiredis/sds.c", ../releases/hiredis.c]
    include: ["@hiredis/vendor/hiredis"]
    cflags: [-DNDEBUG]
    ldflags: [-lm]
    runs: [{args: 1 1000 2}, {args: 2 3000 1}]

  croaring:
    sources: ["@croaring/pyroaring/roaring.c", ../releases/croaring.c]
    include: ["@croaring/pyroaring"]
    cflags: [-DNDEBUG, -DROARING_DISABLE_AVX]
    ldflags: [-lm]
    runs: [{args: 1 4}, {args: 2 7}]

  tomlplusplus:
    sources: [../releases/tomlplusplus.cpp]
    include: ["@tomlplusplus/third_party/tomlplusplus"]
    cflags: [-DNDEBUG, -std=c++17]
    ldflags: [-lm]
    runs: [{args: 1 300 2}, {args: 2 60 5}]

  pugixml:
    sources: ["@pugixml/src/third_party/pugixml/src/pugixml.cpp", ../releases/pugixml.cpp]
    include: ["@pugixml/src/third_party/pugixml/src"]
    cflags: [-DNDEBUG, -std=c++17]
    ldflags: [-lm]
    runs: [{args: 1 1000 1}, {args: 2 200 3}]

  ada:
    sources: ["@ada/ada_url/ada.cpp", ../releases/ada.cpp]
    include: ["@ada/ada_url"]
    cflags: [-DNDEBUG, -std=c++20]
    ldflags: [-lm]
    runs: [{args: 1 2000 1}, {args: 2 500 3}]
