# The pairs of releases behind docs/stale-studies.md. Both releases of a pair are vendored in source archives of one
# `package`, whose `version`s are a year or more apart. No predictor was trained on these libraries, and
# those `held_out` were only scored while `refresh` was made.
#
# Sources, flags and arguments are relative to the archive. Both releases are trained on the files of the new one.
# A pair with `test` arguments is also in the study of run time. The drivers lie in releases/.
# One with a `previous` release, the last before the new one that the package vendored, is in the study of conversions
# and in that of timer samples (docs/perf.md). One with no `old` release is in the latter alone.

libdeflate: &libdeflate
  package: deflate
  old: {release: "1.19", version: "0.5.0", sha256: 5b3c919d83dea1776533ba716479ce901753e097a5b6f1bcf8e6d6e253766d92}
  previous: {release: "1.23", version: "0.8.0", sha256: 81788f9ba8c22d39bd8e668fc6a18cd0ba93ebf142e41cb1ccf4e9915108f331}
  new: {release: "1.24", version: "0.8.1", sha256: 1bba0e70d3885f5135f00c17a42aef98d9dc817daf9a56df7dcc92174f4d2cda}
  driver: libdeflate.c
  sources: [libdeflate/lib/*.c, libdeflate/lib/x86/*.c, libdeflate/lib/arm/*.c]
  # clang 22 cannot compile its AVX-512 code.
  cflags: [-Ilibdeflate, -DLIBDEFLATE_ASSEMBLER_DOES_NOT_SUPPORT_AVX512VNNI, -DLIBDEFLATE_ASSEMBLER_DOES_NOT_SUPPORT_VPCLMULQDQ]
  train: [libdeflate/lib/deflate_compress.c, 1]
  test: [libdeflate/lib/deflate_decompress.c, 80]

libdeflate-far:
  <<: *libdeflate
  old: {release: "1.7", version: "0.3.0", sha256: b3b28ec99529110cb004c1f4fa866124d32a14bb588c41906d0a0a8d5320a8f2}
  previous: # as the new release is that of the pair above

yyjson:
  package: yyjson
  old: {release: "0.6.0", version: "2.3.1", sha256: 7c7673c3cd6bdcfcf50b767cfca3d5abf16c83364ea6dd3e83f672c8b0cca791}
  previous: {release: "0.6.0", version: "3.0.1", sha256: b737402e0577df1b30bfeca29a1de7c27de753141525703f413eb6d0e00179bd}
  new: {release: "0.10.0", version: "4.0.6", sha256: fcd4dc15c1e39a30bf9fa85d56903029111506860fc3080ab0d81c6c6dacaa8c}
  driver: yyjson.c
  sources: [yyjson/yyjson.c]
  cflags: [-Iyyjson]
  train: [1, 2000, 100]
  test: [2, 3000, 140]

llhttp:
  package: httptools
  old: {release: "6.0.9", version: "0.5.0", sha256: 295874861c173f9101960bba332429bb77ed4dcd8cdf5cee9922eb00e4f6bc09}
  previous: {release: "9.2.1", version: "0.6.4", sha256: 4e93eee4add6493b59a5c514da98c939b244fce4a0d8879cd3f466562f4b7d5c}
  new: {release: "9.3.0", version: "0.7.1", sha256: abd72556974f8e7c74a259655924a717a2365b236c882c3f6f8a45fe94703ac9}
  driver: llhttp.c
  sources: [vendor/llhttp/src/*.c]
  cflags: [-Ivendor/llhttp/include]
  train: [1, 500, 100]
  test: [2, 2000, 260]

rapidjson: # C++, all in headers. Its snapshots go by year.
  held_out: true
  package: python-rapidjson
  old: {release: "2020", version: "1.0", sha256: a61fa61e41b0b85ba9e78444242fddcb3be724de1df79314e6b4766b66e4e11c}
  previous: {release: "2024", version: "1.20", sha256: 115f08c86d2df7543c02605e77c84727cdabc4b08310d2f097e953efeaaa73eb}
  new: {release: "2025", version: "1.23", sha256: 0f845daeb26be147f5720a8c410308235092bb4fbb81ea408aa77203e26296fb}
  driver: rapidjson.cpp
  sources: []
  cflags: [-Irapidjson/include]
  train: [1, 2000, 100]
  test: [2, 3000, 100]

zstd:
  package: zstandard
  old: {release: "1.5.2", version: "0.19.0", sha256: 31d12fcd942dd8dbf52ca5f6b1bbe287f44e5d551a081a983ff3ea2082867863}
  previous: {release: "1.5.6", version: "0.23.0", sha256: b2d8c62d08e7255f68f7a740bae85b3c9b8e5466baa9cbf7f57f1cde0ac6bc09}
  new: {release: "1.5.7", version: "0.25.0", sha256: 7713e1179d162cf5c7906da876ec2ccb9c3a9dcbdffef0cc7f70c3667a205f0b}
  driver: zstd.c
  sources: [zstd/*.c]
  cflags: [-Izstd]
  train: [zstd/zstd.c, 1]
  test: [zstd/zstd.h, 40]

duktape: # Nine years apart.
  package: dukpy
  old: {release: "1.4.0", version: "0.2.3", sha256: cc8dd158326f95231d320da80be6e6a1d72bbaad9de2569eaffb6af736f45e6b}
  previous: {release: "2.7.0", version: "0.4.0", sha256: 677ec7102d1c1c511f7ef918078e8099778dbcea7caf3d6a2a2a72f72aa2d135}
  new: {release: "2.99.99", version: "0.5.0", sha256: 079fe2d65ac5e24df56806c6b4e1a26f92bb7f13dc764f4fb230a6746744c1ad}
  driver: duktape.c
  sources: [src/duktape/duktape.c]
  cflags: [-Isrc/duktape]
  train: [dukpy/jsmodules/less/less/parser/parser.js, 1]
  test: [src/duktape/duktape.h, 5]

hiredis:
  held_out: true
  package: hiredis
  old: {release: "1.0.0", version: "2.0.0", sha256: 81d6d8e39695f2c37954d1011c0480ef7cf444d4e3ae24bc5e89ee5de360139a}
  previous: {release: "1.2.0", version: "3.1.1", sha256: 63f22cd7b441cbe13d24087b338e4e6a8f454f333cf35a6ed27ef13a60ca8b0b}
  new: {release: "1.3.0", version: "3.2.1", sha256: 5a5f64479bf04dd829fe7029fad0ea043eac4023abc6e946668cbbec3493a78d}
  driver: hiredis.c
  sources: ["vendor/hiredis/[ahnr]*.c", vendor/hiredis/sds.c]
  cflags: [-Ivendor/hiredis]
  train: [1, 1000, 50]
  test: [2, 3000, 200]

croaring:
  held_out: true
  package: pyroaring
  old: {release: "1.1.0", version: "0.4.4", sha256: 20529ed1e71bf4b49536994445037e6a1c06697ebf5a2b8d73190f88c0cfa232}
  previous: {release: "4.1.1", version: "1.0.1", sha256: e0ab5f8a18a7ba99b8f7a152dca300ef5bd9eff0a7df56a08714114497b63f10}
  new: {release: "4.2.3", version: "1.0.3", sha256: cd7392d1c010c9e41c11c62cd0610c8852e7e9698b1f7f6c2fcdefe50e7ef6da}
  driver: croaring.c
  sources: [pyroaring/roaring.c]
  cflags: [-Ipyroaring, -DROARING_DISABLE_AVX] # the same code on every processor
  train: [1, 21]
  test: [2, 42]

tomlplusplus: # C++, all in one header
  held_out: true
  package: pytomlpp
  old: {release: "3.0.0", version: "1.0.11", sha256: 90021866ee72c16475692ec8b0ecc69ec530d2b8ce27a63a4cc39c1907f4b37a}
  previous: {release: "3.3.0", version: "1.0.13", sha256: a0bd639a8f624d1bdf5b3ea94363ca23dbfef38ab7b5b9348881a84afab434ad}
  new: {release: "3.4.0", version: "1.1.0", sha256: 61a0f73e7ba2fe8bba4e99ce6d2701491885850b53aad8f3e46d03c4b31e594d}
  driver: tomlplusplus.cpp
  sources: []
  cflags: [-Ithird_party/tomlplusplus, -std=c++17]
  train: [1, 300, 20]
  test: [2, 600, 50]

jsonnet: # C++. Its formatter, with the driver of the `open` suite.
  held_out: true
  trained_on: true # by the learned predictor, so it is not in the study of predicted profiles
  package: jsonnet
  new: {release: "0.22.0", version: "0.22.0", sha256: eae5d9bf23c778baad39390f88c13c03b2090dfb5dfa148d6e217df8c1448258}
  driver: ../suites/open/jsonnet.cpp
  sources: [core/formatter.cpp, core/lexer.cpp, core/parser.cpp, core/pass.cpp, core/string_utils.cpp]
  cflags: [-Icore, -Iinclude, -std=c++17]
  train: [1, 1500, 4, 2]
  test: [2, 5000, 4, 4]

pugixml: # C++
  held_out: true
  package: pugixml
  new: {release: "1.16", version: "0.8.0", sha256: 0f05bee514c59f76892f12c5dfc8270a09909f1d7730218540ce3aca3188ae92}
  driver: pugixml.cpp
  sources: [src/third_party/pugixml/src/pugixml.cpp]
  cflags: [-Isrc/third_party/pugixml/src, -std=c++17]
  train: [1, 1000, 10]
  test: [2, 2000, 25]

ada: # C++
  held_out: true
  package: ada-url
  new: {release: "4.1.1", version: "4.1.2", sha256: 3e484e39ea286f42f0fb36bec21e44b877da43299eae79f9efd2c320de502952}
  driver: ada.cpp
  sources: [ada_url/ada.cpp]
  cflags: [-Iada_url, -std=c++20]
  train: [1, 2000, 20]
  test: [2, 5000, 50]
