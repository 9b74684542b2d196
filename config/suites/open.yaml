# Real C and C++ libraries from pinned source archives, unpatched. The drivers in open/ are ours, and the first line
# of each names its arguments. Each program that is scored has 20 runs, of which the first is the training input.

archives:
  brotli: {package: brotli, version: "1.2.1", sha256: 02b2f7b5a83485efe448a44ddf7983def05c3bb1dcf917d4f7154070260e13de}
  clipper: {package: pyclipper, version: "1.4.0", sha256: 9882bd889f27da78add4dd6f881d25697efc740bf840274e749988d25496c8e1}
  cmark: {package: cmarkgfm, version: "2025.10.22", sha256: 5bec61007b65b919488442c838c58a6c8bf4741f5103c593b2ef180d39818eda}
  datrie: {package: datrie, version: "0.8.3", sha256: ea021ad4c8a8bf14e08a71c7872a622aa399a510f981296825091c7ca0436e80}
  dawgdic: {package: dawg2, version: "0.13.4.1", sha256: c793d35d5ab2a5e6c043c051b430c4c66c568ead777ca1cb1b0c5753a129c699}
  doubles: {package: ujson, version: "6.1.0", sha256: aef7ea4cd9e2e9f8a35c4538a9780d58c80d76c5da66a8dad269b4cc6d930c29}
  earcut: {package: mapbox-earcut, version: "2.1.0", sha256: fb0c1e43581a635bbaabf4a5149009014d370c515816c4d5a7d8118477f28d48}
  edlib: {package: edlib, version: "1.3.9.post1", sha256: b0fb6e85882cab02208ccd6daa46f80cb9ff1d05764e91bf22920a01d7a6fbfa}
  hnswlib: {package: hnswlib, version: "0.8.0", sha256: cb6d037eedebb34a7134e7dc78966441dfd04c9cf5ee93911be911ced951c44c}
  hoedown: {package: misaka, version: "2.1.1", sha256: 62f35254550095d899fc2ab8b33e156fc5e674176f074959cbca43cf7912ecd7}
  jsonnet: {package: jsonnet, version: "0.22.0", sha256: eae5d9bf23c778baad39390f88c13c03b2090dfb5dfa148d6e217df8c1448258}
  kiwi: {package: kiwisolver, version: "1.5.1", sha256: f1303ef2eec81262a4b708c3e858afe58d7c75ad91c1c05266eda7673369859a}
  libregexp: {package: quickjs, version: "1.19.4", sha256: 1205953abc24ff757f4a795304d5d61e4bf1e555c9ef6ec96a132d4b95535484}
  libyaml: {package: ruamel.yaml.clib, version: "0.2.15", sha256: 46e4cc8c43ef6a94885f72512094e482114a8a706d3c555a34ed4b0d20200600}
  lmdb: {package: lmdb, version: "3.0.0", sha256: 06dda0723545e14d56ac7dcd6f582d9922c2ed5e16f1c3f8d0e670a96ec2ee65}
  lua: {package: lupa, version: "2.8", sha256: d8022641b9ec8ecf2c5ecbe9f47e5a70e0b87c4b5ae921b92cb02a638e0acd08}
  lz4: {package: lz4, version: "4.4.5", sha256: 5f0b9e53c1e82e88c10d7c180069363980136b9d7a8306c4dca4f760d60c39f0}
  lzfse: {package: pyliblzfse, version: "0.4.1", sha256: bb0b899b3830c02fdf3dbde48ea59611833f366fef836e5c32cf8145134b7d3d}
  marisa: {package: marisa-trie, version: "1.4.2", sha256: 036bea00b28251e9842d91c3cd1a065038b3cd2c499a65c4201c454388d2eb5f}
  meshoptimizer: {package: meshoptimizer, version: "0.2.30a0", sha256: 36b18b61a95ba992de804b1e91e86be2ba185925e4e2c1481495f8c68a17f5db}
  miniaudio: {package: miniaudio, version: "1.71", sha256: ff51e2887bb673e2e757752b586b3dc924d59aa5fbcae9bbc45f4a111bd3262b}
  monocypher: {package: pymonocypher, version: "4.0.3.5", sha256: b6f96c4fa56212a7c13aee8fc27a89d7531b622ce8aabbd6e82a9d2e93071d71}
  picosat: {package: pycosat, version: "0.6.6", sha256: a376cfae20b16fcfbef24bf3c047a8a294c35032bb051fa98842c12bbab6f0ff}
  ppmd: {package: pyppmd, version: "1.3.3", sha256: c988577567e013445d32e1beeb4b9713bace51a418a7596d353ed139c906b18c}
  spng: {package: pyspng, version: "0.1.4", sha256: c715f97caf46c7d2fe1cd473114e36c7bba7d9a4ef6575b46e0e53de9354759a}
  sqlite: {package: sqlean.py, version: "3.50.4.5", sha256: 9764b565e7ab430ab6e9e43cb2816199c2b39926dffc93c212a52f0019278459}
  triangle: {package: triangle, version: "20200424", sha256: fc207641f8f39986f7d2bee1b91688a588cd235d2e67777422f94e61fece27e9}
  xxhash: {package: xxhash, version: "4.1.0", sha256: c9b288e4c1f5dae54417bc8a05e6f6daf505783d916b4783f4dd2f2e7d5db486}
  zopfli: {package: zopfli, version: "0.4.3", sha256: d3a50f91a13cea9bafe025de8fd87a005eb26de02a4f0c193127ddbf23ac8ebe}

programs:
  xxhash:
    sources: ["@xxhash/deps/xxhash/xxhash.c", open/xxhash.c]
    include: ["@xxhash/deps/xxhash"]
    cflags: [-DXXH_VECTOR=0]  # scalar code, the same on every processor
    runs:
      - args: "{input} 300 0"
        inputs: &large
          - "@brotli/tests/testdata/alice29.txt"
          - "@brotli/tests/testdata/mapsdatazrh"
          - "@brotli/tests/testdata/quickfox_repeated"
          - "@spng/vendor/zlib-1.2.11/deflate.c"
          - "@miniaudio/tests/audio/test.wav"
      - args: "{input} 12 7"
        inputs: &medium
          - "@spng/vendor/zlib-1.2.11/doc/rfc1951.txt"
          - "@spng/vendor/zlib-1.2.11/crc32.h"
          - "@spng/vendor/zlib-1.2.11/zlib.3.pdf"
          - "@lua/third-party/lua54/testes/api.lua"
          - "@miniaudio/README.md"
      - {args: "{input} 64 0", inputs: *medium}
      - {args: "{input} 5000 42", inputs: *large}

  monocypher:
    sources: ["@monocypher/monocypher.c", open/monocypher.c]
    include: ["@monocypher"]
    runs:
      - {args: "{input} seal,hash,sign,exchange,stretch 1001", inputs: *medium}
      - {args: "{input} seal 4096", inputs: *large}
      - {args: "{input} hash,sign 37", inputs: *large}
      - {args: "{input} hash,exchange,stretch 90", inputs: *large}

  zopfli:
    sources: ["@zopfli/zopfli/src/zopfli/*.c", open/zopfli.c]
    include: ["@zopfli/zopfli/src/zopfli"]
    ldflags: [-lm]
    runs:
      - {args: "{input} 400 gzip 2 4", inputs: *medium}
      - {args: "{input} 12000 zlib 2 1", inputs: *large}
      - {args: "{input} 4000 deflate 5 1", inputs: *medium}
      - {args: "{input} 200 gzip 8 3", inputs: *large}

  vorbis:
    sources: ["@miniaudio/miniaudio/stb_vorbis.c", open/vorbis.c]
    include: ["@miniaudio/miniaudio"]
    cflags: [-ffp-contract=off]  # fused multiply-add would let the samples depend on the optimisation level
    ldflags: [-lm]
    files: ["@miniaudio/tests/audio/test.ogg"]
    runs:
      - args: test.ogg short 2 0 160000
      - args: test.ogg short 2 30000 120000
      - args: test.ogg short 2 150000 240000
      - args: test.ogg short 4 90000 32000
      - args: test.ogg float 2 0 240000
      - args: test.ogg float 1 70000 80000
      - args: test.ogg float 6 180000 40000
      - args: test.ogg planar 2 0 60000
      - args: test.ogg planar 1 110000 200000
      - args: test.ogg planar 3 50000 100000
      - args: test.ogg file 2 0 200000
      - args: test.ogg file 3 130000 48000
      - args: test.ogg file 2 200000 160000
      - args: test.ogg scrub 2 1 40000
      - args: test.ogg scrub 4 2 64000
      - args: test.ogg scrub 2 3 16000
      - args: test.ogg push 2 0 200000
      - args: test.ogg push 2 0 20000
      - args: test.ogg push 2 20000 120000
      - args: test.ogg push 2 60000 240000

  minigzip:
    family: zlib
    sources: ["@spng/vendor/zlib-1.2.11/*.c", "@spng/vendor/zlib-1.2.11/test/minigzip.c"]
    include: ["@spng/vendor/zlib-1.2.11"]
    cflags: [-DHAVE_UNISTD_H]  # what zlib's configure would find
    runs:
      - {args: "-c {input}", inputs: *large}
      - {args: "-1 < {input}", inputs: *large}
      - {args: "-9 {input}", inputs: *medium}
      - {args: "-f -4 -c {input}", inputs: ["@brotli/tests/testdata/asyoulik.txt"]}
      - {args: "-h -c {input}", inputs: ["@miniaudio/tests/audio/test.flac"]}
      - {args: "-r -c {input}", inputs: ["@brotli/tests/testdata/zerosukkanooa"]}
      - {args: "-d < {input}", inputs: ["@lmdb/examples/words.gz"]}
      - {args: "-c {input}", inputs: ["@brotli/tests/testdata/compressed_repeated"]}

  lmdb:
    sources: ["@lmdb/lib/mdb.c", "@lmdb/lib/midl.c", open/lmdb.c]
    include: ["@lmdb/lib", "@lmdb/lib/py-lmdb"]
    ldflags: [-pthread]
    runs:
      - args: "{input} 50 30"
        inputs: &texts
          - "@spng/vendor/zlib-1.2.11/ChangeLog"
          - "@spng/vendor/zlib-1.2.11/crc32.h"
          - "@spng/vendor/libspng-0.7.4/docs/decode.md"
          - "@lua/third-party/lua54/testes/api.lua"
          - "@brotli/tests/testdata/asyoulik.txt"
      - {args: "{input} 7 90", inputs: *texts}
      - {args: "{input} 3000 5", inputs: *texts}
      - {args: "{input} 21 100", inputs: *texts}

  spng:
    family: zlib
    sources: ["@spng/vendor/libspng-0.7.4/spng/spng.c", "@spng/vendor/zlib-1.2.11/*.c", open/spng.c]
    exclude: ["@spng/vendor/zlib-1.2.11/gz*.c", "@spng/vendor/zlib-1.2.11/infback.c"]
    include: ["@spng/vendor/libspng-0.7.4/spng", "@spng/vendor/zlib-1.2.11"]
    cflags: [-DSPNG_DISABLE_OPT]  # no SIMD filters
    ldflags: [-lm]
    runs:
      - args: 200 2 8 0 6
      - args: 180 2 8 1 3
      - args: 128 2 16 0 1
      - args: 192 6 8 0 4
      - args: 120 6 8 1 9
      - args: 112 6 16 1 0
      - args: 400 0 1 0 7
      - args: 300 0 4 1 2
      - args: 280 0 8 0 9
      - args: 199 0 16 0 5
      - args: 320 3 2 1 6
      - args: 340 3 8 0 1
      - args: 220 4 8 0 8
      - args: 140 4 16 1 3
      - args: "{input}"
        inputs:
          - "@lua/logo/logo-220x200.png"
          - "@lua/third-party/lua51/doc/cover.png"
          - "@spng/tests/test.png"
          - "@spng/tests/img/test_palette.png"
          - "@zopfli/tests/data/basn2c16.png"
          - "@zopfli/tests/data/tbbn2c16.png"

  lua:
    sources: ["@lua/third-party/lua54/l*.c"]
    exclude: ["@lua/third-party/lua54/ltests.c"]
    cflags:
      - -DLUA_USE_JUMPTABLE=0  # a switch in place of computed gotos
      - -Dluai_makeseed(L)=0  # the hash seed would come from the time and from addresses
      - -Dl_randomizePivot()=0  # and the pivots of table.sort from the clock
      - -DSTRCACHE_N=1  # the string cache picks its row by address, so it gets one row
      - -DSTRCACHE_M=2
    ldflags: [-lm]
    files: [open/work.lua, "@lua/third-party/lua54/testes/bwcoercion.lua", "@lua/third-party/lua54/testes/tracegc.lua"]
    runs:
      - {args: "work.lua {input} words wrap numbers", inputs: ["@spng/vendor/zlib-1.2.11/FAQ"]}
      - {args: "work.lua {input} words", inputs: ["@spng/vendor/zlib-1.2.11/doc/rfc1951.txt"]}
      - {args: "work.lua {input} wrap", inputs: ["@spng/vendor/zlib-1.2.11/ChangeLog"]}
      - {args: "work.lua {input} numbers", inputs: ["@spng/vendor/zlib-1.2.11/zlib.3.pdf"]}
      - args: work.lua {input} compile
        inputs: ["@lua/third-party/lua54/testes/api.lua", "@lua/third-party/lua54/testes/math.lua"]
      # Those of Lua's own tests that are short and do not read the clock. Lua hashes objects by address, so their
      # counts repeat exactly only for one binary with address randomisation off.
      - args: -e "_port=true _soft=true _nomsg=true math.randomseed(1)" {input}
        inputs:
          - "@lua/third-party/lua54/testes/bitwise.lua"
          - "@lua/third-party/lua54/testes/closure.lua"
          - "@lua/third-party/lua54/testes/constructs.lua"
          - "@lua/third-party/lua54/testes/coroutine.lua"
          - "@lua/third-party/lua54/testes/db.lua"
          - "@lua/third-party/lua54/testes/errors.lua"
          - "@lua/third-party/lua54/testes/events.lua"
          - "@lua/third-party/lua54/testes/literals.lua"
          - "@lua/third-party/lua54/testes/locals.lua"
          - "@lua/third-party/lua54/testes/nextvar.lua"
          - "@lua/third-party/lua54/testes/pm.lua"
          - "@lua/third-party/lua54/testes/strings.lua"
          - "@lua/third-party/lua54/testes/tpack.lua"
          - "@lua/third-party/lua54/testes/utf8.lua"

  lz4:
    sources: ["@lz4/lz4libs/lz4.c", "@lz4/lz4libs/lz4hc.c", open/lz4.c]
    include: ["@lz4/lz4libs"]
    runs:
      - {args: "{input} -1 16384", inputs: *large}
      - {args: "{input} 9 4096", inputs: *medium}
      - {args: "{input} 2 65536", inputs: *large}
      - {args: "{input} 11 8192", inputs: ["@spng/vendor/zlib-1.2.11/FAQ"]}
      - {args: "{input} 12 1000", inputs: ["@spng/vendor/zlib-1.2.11/trees.h"]}
      - {args: "{input} 9 30000", inputs: ["@brotli/tests/testdata/zerosukkanooa"]}
      - {args: "{input} -8 512", inputs: ["@brotli/tests/testdata/lcet10.txt", "@spng/vendor/zlib-1.2.11/configure"]}

  cmark:
    sources: ["@cmark/third_party/cmark/src/*.c", "@cmark/third_party/cmark/extensions/*.c"]
    include: ["@cmark/third_party/cmark/src", "@cmark/third_party/cmark/extensions", "@cmark/generated/unix"]
    files: [open/features.md]
    runs:
      - args: -e table -e autolink -e strikethrough -e tasklist -e footnotes {input} features.md
        inputs:
          - "@spng/vendor/libspng-0.7.4/docs/migrate-libpng.md"
          - "@spng/vendor/libspng-0.7.4/README.md"
          - "@lmdb/lib/py-lmdb/PATCH-STATUS.md"
          - "@brotli/tests/testdata/asyoulik.txt"
      - args: --smart --validate-utf8 < {input}
        inputs: ["@brotli/tests/testdata/alice29.txt", "@miniaudio/README.md", "@spng/vendor/zlib-1.2.11/zlib.3.pdf"]
      - args: --unsafe --sourcepos --hardbreaks -e tagfilter -e table {input}
        inputs: ["@lua/third-party/lua51/doc/manual.html", "@lmdb/lib1/py-lmdb/PATCH-STATUS.md"]
      - args: -t commonmark --width 72 -e table -e strikethrough -e tasklist -e footnotes {input} features.md
        inputs: ["@miniaudio/README.md", "@lmdb/docs/local-review-findings.md", "@spng/vendor/zlib-1.2.11/ChangeLog"]
      - args: -t latex --smart -e table -e strikethrough {input} features.md
        inputs: ["@spng/vendor/libspng-0.7.4/docs/decode.md", "@spng/vendor/zlib-1.2.11/doc/rfc1951.txt"]
      - args: -t man --width 60 -e table {input} features.md
        inputs: ["@spng/vendor/libspng-0.7.4/docs/encode.md", "@spng/vendor/zlib-1.2.11/FAQ"]
      - args: -t xml --sourcepos -e table -e autolink {input} features.md
        inputs: ["@lmdb/docs/lmdb-1.0-overflow-audit.md", "@spng/vendor/zlib-1.2.11/zlib.h"]
      - args: -t plaintext --nobreaks {input} features.md
        inputs: ["@brotli/README.md", "@spng/vendor/libspng-0.7.4/docs/migrate-libpng.md"]

  miniaudio:
    default: false
    sources: [open/miniaudio.c]  # the library is one header
    include: ["@miniaudio/miniaudio"]
    cflags:
      - -DMA_NO_DEVICE_IO
      - -DMA_NO_THREADING
      - -DMA_NO_RESOURCE_MANAGER  # it needs threads
      - -DMA_NO_SSE2  # this and the next four: scalar code, the same on every processor
      - -DMA_NO_AVX2
      - -DMA_NO_NEON
      - -DMA_DR_FLAC_NO_SIMD
      - -DMA_DR_MP3_NO_SIMD
      - -ffp-contract=off  # as for vorbis
    ldflags: [-lm]
    runs:
      - args: "{input} s16 2 44100 40000 1"
        inputs: &audio
          - "@miniaudio/tests/audio/test.mp3"
          - "@miniaudio/tests/audio/test.flac"
          - "@miniaudio/tests/audio/test.wav"
      - {args: "{input} f32 2 22050 50000 2", inputs: *audio}
      - {args: "{input} u8 1 8000 25000 3", inputs: *audio}
      - {args: "{input} s24 6 48000 15000 4", inputs: *audio}
      - {args: "{input} s32 1 22050 60000 6", inputs: *audio}
      - {args: "{input} s16 4 16000 20000 8", inputs: *audio}
      - {args: "{input} f32 1 32000 30000 23", inputs: ["@miniaudio/tests/audio/test.mp3", "@miniaudio/tests/audio/test.flac"]}

  brotli:
    default: false
    sources: ["@brotli/c/*/*.c"]
    include: ["@brotli/c/include"]
    ldflags: [-lm]
    runs:
      - args: -c -q 5 {input}
        inputs: ["@spng/vendor/zlib-1.2.11/deflate.c", "@spng/vendor/zlib-1.2.11/zlib.3.pdf"]
      - {args: "-c -q 0 {input}", inputs: ["@brotli/tests/testdata/lcet10.txt"]}
      - {args: "-c -q 1 < {input}", inputs: ["@brotli/tests/testdata/mapsdatazrh"]}
      - {args: "-c -q 2 {input}", inputs: ["@brotli/tests/testdata/alice29.txt"]}
      - {args: "-q 3 {input}", inputs: ["@miniaudio/tests/audio/test.wav"]}
      - {args: "-c -q 4 -w 18 {input}", inputs: ["@spng/vendor/zlib-1.2.11/ChangeLog"]}
      - {args: "-c -q 6 -w 14 {input}", inputs: ["@lua/third-party/lua54/testes/api.lua"]}
      - {args: "-c -q 7 -w 20 {input}", inputs: ["@brotli/tests/testdata/compressed_repeated"]}
      - {args: "-c -q 9 -w 16 {input}", inputs: ["@miniaudio/README.md"]}
      - {args: "-c -q 10 {input}", inputs: ["@spng/vendor/zlib-1.2.11/README"]}
      - args: -c -q 11 {input}
        inputs: ["@brotli/tests/testdata/cp1251-utf16le", "@spng/vendor/zlib-1.2.11/inftrees.h"]
      - args: -d -c {input}
        inputs:
          - "@brotli/tests/testdata/alice29.txt.compressed"
          - "@brotli/tests/testdata/lcet10.txt.compressed"
          - "@brotli/tests/testdata/mapsdatazrh.compressed"
          - "@brotli/tests/testdata/compressed_repeated.compressed"
          - "@brotli/tests/testdata/zerosukkanooa.compressed"
      - args: -d < {input}
        inputs: ["@brotli/tests/testdata/plrabn12.txt.compressed", "@brotli/tests/testdata/empty.compressed.18"]

  sqlite:
    default: false
    sources: ["@sqlite/sqlite/sqlite3.c", open/sqlite.c]
    include: ["@sqlite/sqlite"]
    cflags: [-DSQLITE_THREADSAFE=0, -DSQLITE_OMIT_LOAD_EXTENSION]
    ldflags: [-lm]
    runs:
      - args: "{input} 1500 2"
        inputs: &scripts [open/report.sql, open/modify.sql, open/window.sql, open/text.sql, open/schema.sql]
      - {args: "{input} 40 3", inputs: *scripts}
      - {args: "{input} 400 4", inputs: *scripts}
      - {args: "{input} 3000 5", inputs: *scripts}

  # C++, with templates, exceptions and the standard containers.

  kiwi:
    default: false
    sources: [open/kiwi.cpp]  # the library is all in headers
    include: ["@kiwi"]
    cflags: [-std=c++17, -ffp-contract=off]
    runs:
      - args: 1 40 60
      - args: 2 40 5
      - args: 3 40 200
      - args: 4 40 20
      - args: 5 12 60
      - args: 6 12 5
      - args: 7 12 200
      - args: 8 12 20
      - args: 9 25 60
      - args: 10 25 5
      - args: 11 25 200
      - args: 12 25 20
      - args: 13 60 60
      - args: 14 60 5
      - args: 15 60 200
      - args: 16 60 20
      - args: 17 33 60
      - args: 18 33 5
      - args: 19 33 200
      - args: 20 33 20

  clipper:
    default: false
    sources: ["@clipper/src/clipper.cpp", open/clipper.cpp]
    include: ["@clipper/src"]
    cflags: [-std=c++17, -ffp-contract=off]
    runs:
      - args: 1 60 20 1 0
      - args: 2 60 20 0 1
      - args: 3 60 20 2 0
      - args: 4 60 20 3 1
      - args: 5 25 50 1 1
      - args: 6 25 50 0 0
      - args: 7 25 50 2 1
      - args: 8 25 50 3 0
      - args: 9 100 5 1 0
      - args: 10 100 5 0 1
      - args: 11 100 5 2 0
      - args: 12 100 5 3 1
      - args: 13 40 12 1 1
      - args: 14 40 12 0 0
      - args: 15 40 12 2 1
      - args: 16 40 12 3 0
      - args: 17 14 80 1 0
      - args: 18 14 80 0 1
      - args: 19 14 80 2 0
      - args: 20 14 80 3 1

  marisa:
    default: false
    sources: ["@marisa/marisa-trie/lib/marisa/**/*.cc", open/marisa.cpp]
    include: ["@marisa/marisa-trie/include", "@marisa/marisa-trie/lib"]
    cflags: [-std=c++17]
    runs:
      - {args: "{input} 3 weight", inputs: *texts}
      - {args: "{input} 1 label", inputs: *texts}
      - {args: "{input} 5 label", inputs: *medium}
      - {args: "{input} 2 weight", inputs: *medium}

  jsonnet:  # its formatter; the interpreter needs a header that the build generates
    default: false
    sources:
      - "@jsonnet/core/formatter.cpp"
      - "@jsonnet/core/lexer.cpp"
      - "@jsonnet/core/parser.cpp"
      - "@jsonnet/core/pass.cpp"
      - "@jsonnet/core/string_utils.cpp"
      - open/jsonnet.cpp
    include: ["@jsonnet/core", "@jsonnet/include"]
    cflags: [-std=c++17]
    files: ["@jsonnet/stdlib/std.jsonnet"]
    runs:
      - args: 1 60 4 2 std.jsonnet
      - args: 2 60 4 4
      - args: 3 60 4 0
      - args: 4 60 4 3
      - args: 5 200 1 2
      - args: 6 200 1 4
      - args: 7 200 1 0
      - args: 8 200 1 3 std.jsonnet
      - args: 9 15 7 2
      - args: 10 15 7 4
      - args: 11 15 7 0
      - args: 12 15 7 3
      - args: 13 100 3 2
      - args: 14 100 3 4
      - args: 15 100 3 0 std.jsonnet
      - args: 16 100 3 3
      - args: 17 40 5 2
      - args: 18 40 5 4
      - args: 19 40 5 0
      - args: 20 40 5 3

  # More families for the learned predictor to train on, with fewer runs. C first, then C++.

  libyaml:
    default: false
    sources: ["@libyaml/[a-z]*.c", open/libyaml.c]
    exclude: ["@libyaml/_ruamel_yaml.c"]
    include: ["@libyaml"]
    runs: [{args: 1 200 3 80}, {args: 2 60 5 40}, {args: 3 600 1 80}, {args: 4 100 4 200}]

  hoedown:
    default: false
    sources: ["@hoedown/misaka/hoedown/*.c", open/hoedown.c]
    include: ["@hoedown/misaka/hoedown"]
    runs:
      - {args: "{input} 1 1", inputs: ["@miniaudio/README.md", "@spng/vendor/libspng-0.7.4/docs/decode.md", open/features.md]}
      - {args: "{input} 2 0", inputs: ["@brotli/README.md", "@spng/vendor/zlib-1.2.11/FAQ"]}

  picosat:
    default: false
    sources: ["@picosat/picosat.c", open/picosat.c]
    include: ["@picosat"]
    cflags: [-DNDEBUG, -DNGETRUSAGE]
    runs: [{args: 1 3 100 420}, {args: 2 20 40 150}, {args: 3 1 150 640}, {args: 4 2 1000 3000}]

  ppmd:
    default: false
    sources: ["@ppmd/src/lib/ppmd/Ppmd7*.c", open/ppmd.c]
    include: ["@ppmd/src/lib/ppmd"]
    runs:
      - {args: "{input} 30000 6 4096", inputs: *medium}
      - {args: "{input} 60000 12 128", inputs: ["@brotli/tests/testdata/alice29.txt"]}

  datrie:
    default: false
    sources: ["@datrie/libdatrie/datrie/*.c", open/datrie.c]
    include: ["@datrie/libdatrie", "@datrie/libdatrie/datrie"]
    runs:
      - {args: "{input} 15000 7", inputs: *texts}

  triangle:
    default: false
    sources: ["@triangle/c/triangle.c", open/triangle.c]
    include: ["@triangle/c"]
    cflags: [-DREAL=double, -DVOID=void, -DTRILIBRARY, -DANSI_DECLARATORS, -DNO_TIMER, -ffp-contract=off]
    ldflags: [-lm]
    runs: [{args: 1 1500 zQq25}, {args: 2 5000 zQv}, {args: 3 1500 zQie}, {args: 4 1500 zQFn}, {args: 5 200 zQca100}]

  lzfse:
    default: false
    sources: ["@lzfse/lzfse/src/*.c", open/lzfse.c]
    exclude: ["@lzfse/lzfse/src/lzfse_main.c"]
    include: ["@lzfse/lzfse/src"]
    runs:
      - {args: "{input} 100000 1", inputs: *large}
      - {args: "{input} 2000 1", inputs: *medium}

  libregexp:
    default: false
    sources:
      - "@libregexp/upstream-quickjs/cutils.c"
      - "@libregexp/upstream-quickjs/libregexp.c"
      - "@libregexp/upstream-quickjs/libunicode.c"
      - open/libregexp.c
    include: ["@libregexp/upstream-quickjs"]
    runs:
      - {args: "{input} 8000 4", inputs: *texts}
      - {args: "{input} 8000 18", inputs: ["@miniaudio/README.md"]}

  earcut:
    default: false
    sources: [open/earcut.cpp]
    include: ["@earcut/include"]
    cflags: [-std=c++17, -ffp-contract=off]
    runs: [{args: 1 5 500 6}, {args: 2 200 12 0}, {args: 3 30 60 2}, {args: 4 2 1500 30}]

  edlib:
    default: false
    sources: ["@edlib/edlib/src/edlib.cpp", open/edlib.cpp]
    include: ["@edlib/edlib/include"]
    cflags: [-std=c++17]
    runs: [{args: 1 30 1000 10}, {args: 2 300 100 3}, {args: 3 3 6000 15}, {args: 4 60 400 40}]

  dawgdic:
    default: false
    sources: [open/dawgdic.cpp]
    include: ["@dawgdic/lib/dawgdic/src"]
    cflags: [-std=c++17]
    runs:
      - {args: "{input} 30000 3", inputs: *texts}

  hnswlib:
    default: false
    sources: [open/hnswlib.cpp]
    include: ["@hnswlib/hnswlib"]
    cflags: [-std=c++17, -DNO_MANUAL_VECTORIZATION, -ffp-contract=off]
    ldflags: [-pthread]
    runs: [{args: 1 300 16 8}, {args: 2 600 3 4}, {args: 3 150 64 16}]

  doubles:
    default: false
    sources: ["@doubles/src/ujson/deps/double-conversion/double-conversion/*.cc", open/doubles.cpp]
    include: ["@doubles/src/ujson/deps/double-conversion/double-conversion"]
    cflags: [-std=c++17, -DNDEBUG]
    runs: [{args: 1 4000 6 10}, {args: 2 2000 17 300}, {args: 3 4000 2 0}, {args: 4 1000 25 60}]

  meshoptimizer:
    default: false
    sources: ["@meshoptimizer/src/*.cpp", open/meshoptimizer.cpp]
    exclude: ["@meshoptimizer/src/module.cpp"]
    include: ["@meshoptimizer/src"]
    cflags: [-std=c++17, -DNDEBUG, -DMESHOPTIMIZER_NO_SIMD, -ffp-contract=off]
    runs: [{args: 1 50 50}, {args: 2 30 10}, {args: 3 70 90}]
