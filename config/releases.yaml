# The pairs of releases behind docs/stale-studies.md. Both releases of a pair are vendored in source archives of one
# `package`, whose `version`s are a year or more apart. No predictor was trained on these libraries, and
# those `held_out` were only scored while `refresh` was made.
#
# Sources, flags and arguments are relative to the archive. Both releases are trained on the files of the new one.
# A pair with `test` arguments is also in the study of run time. The drivers lie in releases/.

libdeflate: &libdeflate
  package: deflate
  old: {release: "1.19", version: "0.5.0", sha256: 5b3c919d83dea1776533ba716479ce901753e097a5b6f1bcf8e6d6e253766d92}
  new: {release: "1.24", version: "0.8.1", sha256: 1bba0e70d3885f5135f00c17a42aef98d9dc817daf9a56df7dcc92174f4d2cda}
  driver: libdeflate.c
  sources: [libdeflate/lib/*.c, libdeflate/lib/x86/*.c, libdeflate/lib/arm/*.c]
  cflags: [-Ilibdeflate]
  train: [libdeflate/lib/deflate_compress.c, 1]

libdeflate-far:
  <<: *libdeflate
  old: {release: "1.7", version: "0.3.0", sha256: b3b28ec99529110cb004c1f4fa866124d32a14bb588c41906d0a0a8d5320a8f2}
  test: [libdeflate/lib/deflate_decompress.c, 80]

yyjson:
  package: yyjson
  old: {release: "0.6.0", version: "2.3.1", sha256: 7c7673c3cd6bdcfcf50b767cfca3d5abf16c83364ea6dd3e83f672c8b0cca791}
  new: {release: "0.10.0", version: "4.0.6", sha256: fcd4dc15c1e39a30bf9fa85d56903029111506860fc3080ab0d81c6c6dacaa8c}
  driver: yyjson.c
  sources: [yyjson/yyjson.c]
  cflags: [-Iyyjson]
  train: [1, 2000, 100]
  test: [2, 3000, 140]

llhttp:
  package: httptools
  old: {release: "6.0.9", version: "0.5.0", sha256: 295874861c173f9101960bba332429bb77ed4dcd8cdf5cee9922eb00e4f6bc09}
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
  new: {release: "2025", version: "1.23", sha256: 0f845daeb26be147f5720a8c410308235092bb4fbb81ea408aa77203e26296fb}
  driver: rapidjson.cpp
  sources: []
  cflags: [-Irapidjson/include]
  train: [1, 2000, 100]
  test: [2, 3000, 100]

zstd:
  package: zstandard
  old: {release: "1.5.2", version: "0.19.0", sha256: 31d12fcd942dd8dbf52ca5f6b1bbe287f44e5d551a081a983ff3ea2082867863}
  new: {release: "1.5.7", version: "0.25.0", sha256: 7713e1179d162cf5c7906da876ec2ccb9c3a9dcbdffef0cc7f70c3667a205f0b}
  driver: zstd.c
  sources: [zstd/*.c]
  cflags: [-Izstd]
  train: [zstd/zstd.c]

duktape: # Nine years apart.
  package: dukpy
  old: {release: "1.4.0", version: "0.2.3", sha256: cc8dd158326f95231d320da80be6e6a1d72bbaad9de2569eaffb6af736f45e6b}
  new: {release: "2.99.99", version: "0.5.0", sha256: 079fe2d65ac5e24df56806c6b4e1a26f92bb7f13dc764f4fb230a6746744c1ad}
  driver: duktape.c
  sources: [src/duktape/duktape.c]
  cflags: [-Isrc/duktape]
  train: [dukpy/jsmodules/less/less/parser/parser.js]

hiredis:
  held_out: true
  package: hiredis
  old: {release: "1.0.0", version: "2.0.0", sha256: 81d6d8e39695f2c37954d1011c0480ef7cf444d4e3ae24bc5e89ee5de360139a}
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
  new: {release: "4.2.3", version: "1.0.3", sha256: cd7392d1c010c9e41c11c62cd0610c8852e7e9698b1f7f6c2fcdefe50e7ef6da}
  driver: croaring.c
  sources: [pyroaring/roaring.c]
  cflags: [-Ipyroaring, -DROARING_DISABLE_AVX] # the same code on every processor
  train: [1, 21]

tomlplusplus: # C++, all in one header
  held_out: true
  package: pytomlpp
  old: {release: "3.0.0", version: "1.0.11", sha256: 90021866ee72c16475692ec8b0ecc69ec530d2b8ce27a63a4cc39c1907f4b37a}
  new: {release: "3.4.0", version: "1.1.0", sha256: 61a0f73e7ba2fe8bba4e99ce6d2701491885850b53aad8f3e46d03c4b31e594d}
  driver: tomlplusplus.cpp
  sources: []
  cflags: [-Ithird_party/tomlplusplus, -std=c++17]
  train: [1, 300, 20]
