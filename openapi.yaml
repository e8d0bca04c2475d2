openapi: 3.1.0
info:
  title: voxeld
  version: 1.1.0
  summary: Endless voxel worlds in which every read works at every revision.
  description: |
    A world is a generator plus an ordered log of commits. Revision 0 is the land as generated, and each commit adds 1.
    A commit is whole and durable before anyone hears of it, and a read sees exactly one revision.

    ## Space

    Space is right-handed, with y up. Voxel `(x,y,z)` fills `[x,x+1)` on each axis, so its centre is at +0.5. Voxel
    coordinates run from −2³⁶ to 2³⁶−1; one past that is a 400. `min` and `max` are inclusive.

    A chunk is 32³ voxels, and division rounds down: x = −1 lies in chunk −1. A cell's index in a chunk is
    `1024x + 32y + z`. A *node* at level of detail L (0 to 7) is 32³ cells of 2^L voxels a side, and node `(cx,cy,cz)`
    starts at voxel `32·2^L·(cx,cy,cz)`. Outside a world's `bounds` is air.

    ## Input

    A block is given by name or id. JSON replies give names; bulk data gives ids.

    The schemas show the clean form of each request. The daemon also takes input as people type it: any `Content-Type`
    on JSON, a byte-order mark, `3.0` for 3, any ASCII letter case in names and keywords, spaces after commas, a trailing
    slash, box corners in either order, and `null` for an optional field. An unknown field or parameter is a 400 that
    names it.

    ## Replies

    Errors are RFC 9457 problems with a stable `code`. Every reply has `X-Request-Id` and `Server-Timing`. `HEAD` works
    wherever `GET` does. A `GET` has a strong `ETag`. Data that holds only block ids is `immutable` when asked for by
    world id and `rev`. Binary formats are specified in `docs/formats.md`.

    Every operation but the socket honours `If-Match` and `If-None-Match`, which are about what a `GET` of the same URL
    gives. Any request may get a 431, `headers_too_large`.

    ## Compatibility

    Nothing described here will go, and no request will narrow. Later versions may add fields to any reply or socket
    message, and problem codes: ignore a field that you do not know, and go by the status for a code. So the schemas of
    replies are open, including the few that requests share, where an unknown field is still a 400.

    ## Followers

    A follower answers reads itself and passes writes to its primary. A read of a revision that it does not have yet
    waits for up to two seconds, so a caller can read its own write anywhere by giving the receipt's `revision` as `rev`.

    ## Default limits

    | What | Limit |
    |---|---|
    | URL and headers | 24 KiB |
    | JSON body | 16 MiB |
    | WebSocket message from a client | 1 MiB |
    | Uploaded file, also once unpacked | 256 MiB |
    | Ops in an edit | 100,000 |
    | Voxels that an edit, summary or import visits | 2²⁷ |
    | Voxels in a region read | 2²⁶ |
    | Columns in a heightmap | 2²² |
    | Chunks that one request touches | 65,536 |
    | A commit's `meta` | 4 KiB |
    | Rays in a request; length of a ray | 65,536; 16,384 |
    | Nodes in a batch | 1,024 |
    | Block types in a world | 65,536 |
    | Depth of forks | 64 |
servers:
  - url: .
    description: The daemon that served this description
security:
  - {}
  - bearer: []
tags:
  - { name: Worlds, description: 'Create, list, configure and delete worlds.' }
  - { name: Blocks, description: Each world's block types and textures. }
  - { name: Reading, description: 'Voxels, meshes, maps and queries, at any revision.' }
  - { name: Writing, description: 'Each write is one commit, and answers with a receipt of its net change.' }
  - { name: History, description: 'The log of commits: list, compare, revert and fork.' }
  - { name: Live, description: Diffs and edits over a WebSocket. }
  - { name: Jobs, description: Bulk work in the background. }
  - { name: Operating, description: 'Health, metrics, backups, replication, the viewer and this reference.' }

paths:
  /v1/worlds:
    get:
      operationId: listWorlds
      tags: [Worlds]
      summary: List worlds
      description: Worlds come in order of name.
      parameters:
        - name: after
          in: query
          description: The `next` of the page before.
          schema: { type: string }
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: One page of worlds.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/WorldList' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
    post:
      operationId: createWorld
      tags: [Worlds]
      summary: Create a world
      description: Nothing is generated until it is read, so this costs the same for any size of world.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewWorld' }
            examples:
              terrain:
                summary: Endless terrain
                value: { name: valley, seed: 7 }
              mine:
                summary: A bounded coal seam in 10 cm voxels
                value:
                  name: mine
                  generator: layers
                  voxel_size: 0.1
                  bounds: { min: [0, 0, 0], max: [99, 99, 99] }
                  blocks: [{ name: shale, color: '#55595e' }]
                  params:
                    layers: [{ block: shale, below: 40 }, { block: coal_ore, below: 60 }, { block: stone, below: 100 }]
      responses:
        '201':
          description: The new world.
          headers:
            Location: { $ref: '#/components/headers/Location' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/World' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '409': { $ref: '#/components/responses/Conflict' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: getWorld
      tags: [Worlds]
      summary: Describe a world
      responses:
        '200':
          description: The world.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/World' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
    patch:
      operationId: updateWorld
      tags: [Worlds]
      summary: Change a world's retention
      description: Pruning runs in the background. Pruned revisions answer 410.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/WorldUpdate' } }
      responses:
        '200':
          description: The world as changed.
          content:
            application/json: { schema: { $ref: '#/components/schemas/World' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }
    delete:
      operationId: deleteWorld
      tags: [Worlds]
      summary: Delete a world
      description: Its forks are unharmed. Its space is reclaimed once nothing needs it.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      responses:
        '204': { description: The world is gone and its name is free. }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/heightmaps:
    post:
      operationId: addHeightmap
      tags: [Worlds]
      summary: Upload a heightmap
      description: |
        For worlds with the generator `heightmap`. The same heights always get the same id and are stored once, so this
        is safe to repeat.
      requestBody:
        required: true
        description: A PNG whose pixels are all grey, of at most 256 MiB and 8,193 pixels a side.
        content:
          image/png: { schema: { $ref: '#/components/schemas/Bytes' } }
      responses:
        '201':
          description: The heightmap is stored.
          content:
            application/json: { schema: { $ref: '#/components/schemas/HeightmapReceipt' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/library:
    get:
      operationId: listLibrary
      tags: [Blocks]
      summary: List ready-made block types
      description: A world gains one when an edit first names it or one of its states. That needs only the scope `write`.
      responses:
        '200':
          description: Each type in its default state.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Library' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
  /v1/worlds/{world}/blocks:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: listBlocks
      tags: [Blocks]
      summary: List block types
      description: Every world starts with the same built-in types and ids. Ids are never reused.
      responses:
        '200':
          description: Every type, in order of id.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/BlockList' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
    post:
      operationId: addBlock
      tags: [Blocks]
      summary: Add a block type
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/NewBlockType' } }
      responses:
        '201':
          description: The new type.
          headers:
            Location: { $ref: '#/components/headers/Location' }
            Idempotent-Replay: { $ref: '#/components/headers/Idempotent-Replay' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/BlockType' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/blocks/{id}:
    parameters:
      - $ref: '#/components/parameters/World'
      - name: id
        in: path
        required: true
        description: The type's id or name.
        schema: { type: string }
        example: stone
    get:
      operationId: getBlock
      tags: [Blocks]
      summary: Get one block type
      responses:
        '200':
          description: The type.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/BlockType' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '503': { $ref: '#/components/responses/Busy' }
    patch:
      operationId: updateBlock
      tags: [Blocks]
      summary: Change a block type's colour, textures or speed
      description: '`type`, `size` and `opacity` never change, so meshes and query results stay true.'
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/BlockTypeUpdate' } }
      responses:
        '200':
          description: The type as changed.
          content:
            application/json: { schema: { $ref: '#/components/schemas/BlockType' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/textures/{name}:
    parameters:
      - $ref: '#/components/parameters/World'
      - name: name
        in: path
        required: true
        description: The name by which block types refer to the texture.
        schema: { $ref: '#/components/schemas/TextureName' }
        example: stone
    get:
      operationId: getTexture
      tags: [Blocks]
      summary: Get a texture
      description: The world's own texture of that name, or else the built-in one.
      responses:
        '200':
          description: The image.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            image/png: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
    put:
      operationId: putTexture
      tags: [Blocks]
      summary: Upload a texture
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      requestBody:
        required: true
        description: A PNG of at most 1 MiB and 1,024 pixels a side.
        content:
          image/png: { schema: { $ref: '#/components/schemas/Bytes' } }
      responses:
        '200':
          description: The texture is stored.
          content:
            application/json: { schema: { $ref: '#/components/schemas/TextureReceipt' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/chunks/{cx}/{cy}/{cz}:
    parameters:
      - $ref: '#/components/parameters/World'
      - $ref: '#/components/parameters/Cx'
      - $ref: '#/components/parameters/Cy'
      - $ref: '#/components/parameters/Cz'
    get:
      operationId: getChunk
      tags: [Reading]
      summary: Get a chunk, or a coarser node
      parameters:
        - $ref: '#/components/parameters/Lod'
        - $ref: '#/components/parameters/Rev'
        - name: format
          in: query
          description: '`blob` is the compressed chunk blob; `raw` is 32,768 little-endian u16 block ids.'
          schema: { type: string, enum: [blob, raw], default: blob }
      responses:
        '200':
          description: The node's cells.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/octet-stream: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/chunks/{cx}/{cy}/{cz}/surface:
    parameters:
      - $ref: '#/components/parameters/World'
      - $ref: '#/components/parameters/Cx'
      - $ref: '#/components/parameters/Cy'
      - $ref: '#/components/parameters/Cz'
    get:
      operationId: getSurface
      tags: [Reading]
      summary: List a chunk's visible voxels
      parameters:
        - $ref: '#/components/parameters/Rev'
      responses:
        '200':
          description: How many voxels are in each state, and each visible one with its open faces.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Surface' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/meshes/{cx}/{cy}/{cz}:
    parameters:
      - $ref: '#/components/parameters/World'
      - $ref: '#/components/parameters/Cx'
      - $ref: '#/components/parameters/Cy'
      - $ref: '#/components/parameters/Cz'
    get:
      operationId: getMesh
      tags: [Reading]
      summary: Get a node's mesh
      description: >-
        Faces are merged into quads. A face of block A towards B is drawn unless B is full-size and either opaque or the
        same block as A. A side that a smaller block does not reach is always drawn.
      parameters:
        - $ref: '#/components/parameters/Lod'
        - $ref: '#/components/parameters/Rev'
        - name: ao
          in: query
          description: Whether to work out corner occlusion. Without it, more faces merge.
          schema: { type: boolean, default: true }
        - name: format
          in: query
          description: '`blob` is the mesh blob, at 8 bytes a quad; `glb` is binary glTF with textures, in metres.'
          schema: { type: string, enum: [blob, json, glb], default: blob }
      responses:
        '200':
          description: The mesh.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/octet-stream: {}
            application/json: { schema: { $ref: '#/components/schemas/MeshQuads' } }
            model/gltf-binary: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/light/{cx}/{cy}/{cz}:
    parameters:
      - $ref: '#/components/parameters/World'
      - $ref: '#/components/parameters/Cx'
      - $ref: '#/components/parameters/Cy'
      - $ref: '#/components/parameters/Cz'
    get:
      operationId: getLight
      tags: [Reading]
      summary: Get a chunk's light
      parameters:
        - $ref: '#/components/parameters/Rev'
        - name: format
          in: query
          description: Each voxel's value is `sky << 4 | block`. `blob` is a chunk blob with those in place of ids; `raw` is 32,768 bytes.
          schema: { type: string, enum: [blob, raw], default: blob }
      responses:
        '200':
          description: The light in each voxel.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/octet-stream: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/batch:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: getBatch
      tags: [Reading]
      summary: Get many chunks or meshes of one revision
      description: >-
        The node list of docs/formats.md, sent as `application/vnd.voxeld.nodes`, may mix chunks, meshes and light, and
        costs the daemon far less than JSON.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/BatchRequest' } }
          application/vnd.voxeld.nodes: {}
      responses:
        '200':
          description: A batch blob. Its entries follow the order of `nodes`, without those whose ETag was sent.
          headers:
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/octet-stream: {}
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/voxels/{x}/{y}/{z}:
    parameters:
      - $ref: '#/components/parameters/World'
      - { name: x, in: path, required: true, schema: { $ref: '#/components/schemas/Coordinate' }, example: 0 }
      - { name: 'y', in: path, required: true, schema: { $ref: '#/components/schemas/Coordinate' }, example: 40 }
      - { name: z, in: path, required: true, schema: { $ref: '#/components/schemas/Coordinate' }, example: 0 }
    get:
      operationId: getVoxel
      tags: [Reading]
      summary: Get one voxel
      parameters:
        - name: light
          in: query
          description: Whether to give its light too.
          schema: { type: boolean, default: false }
        - $ref: '#/components/parameters/Rev'
      responses:
        '200':
          description: The block there.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Voxel' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
    put:
      operationId: setVoxel
      tags: [Writing]
      summary: Set one voxel
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/VoxelWrite' } }
      responses:
        '200': { $ref: '#/components/responses/Committed' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/data:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: listData
      tags: [Reading]
      summary: List the data on voxels
      description: A page also ends at 4 MiB. Pass the first page's `revision` as `rev` to read the others at it.
      parameters:
        - $ref: '#/components/parameters/FilterMin'
        - $ref: '#/components/parameters/FilterMax'
        - $ref: '#/components/parameters/Rev'
        - { name: after, in: query, description: The `next` of the page before., schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 1000 } }
      responses:
        '200':
          description: The voxels that have data, chunk by chunk.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/DataPage' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/region:
    parameters:
      - $ref: '#/components/parameters/World'
      - $ref: '#/components/parameters/Min'
      - $ref: '#/components/parameters/Max'
    get:
      operationId: getRegion
      tags: [Reading]
      summary: Read or export a box
      parameters:
        - $ref: '#/components/parameters/Rev'
        - name: format
          in: query
          description: |
            - `raw`: little-endian u16 block ids, x slowest and z fastest
            - `npy`: the same as a NumPy array
            - `vox`: a MagicaVoxel scene
            - `schem`: a Sponge schematic, for WorldEdit
            - `glb`: binary glTF with textures, in metres
          schema: { type: string, enum: [raw, npy, vox, schem, glb], default: raw }
        - name: lod
          in: query
          description: The level of detail, for `glb` only.
          schema: { $ref: '#/components/schemas/Lod' }
      responses:
        '200':
          description: The box.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
            Voxel-Note:
              description: What the format could only approximate, such as colours past 255.
              schema: { type: string }
          content:
            application/octet-stream: {}
            model/gltf-binary: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
    put:
      operationId: putRegion
      tags: [Writing]
      summary: Overwrite a box
      parameters:
        - $ref: '#/components/parameters/Actor'
        - $ref: '#/components/parameters/As'
        - $ref: '#/components/parameters/Tick'
        - $ref: '#/components/parameters/Label'
        - $ref: '#/components/parameters/DryRun'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      requestBody:
        required: true
        description: One little-endian u16 block id for each voxel of the box, x slowest and z fastest.
        content:
          application/octet-stream: { schema: { $ref: '#/components/schemas/Bytes' } }
      responses:
        '200': { $ref: '#/components/responses/Committed' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/summary:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: getSummary
      tags: [Reading]
      summary: Count and hash a box
      parameters:
        - $ref: '#/components/parameters/Min'
        - $ref: '#/components/parameters/Max'
        - $ref: '#/components/parameters/Rev'
      responses:
        '200':
          description: The blocks in the box.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Summary' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/heightmap:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: getHeightmap
      tags: [Reading]
      summary: Find the top of each column in a box
      parameters:
        - $ref: '#/components/parameters/Min'
        - $ref: '#/components/parameters/Max'
        - $ref: '#/components/parameters/Rev'
        - name: ignore
          in: query
          description: Blocks to look through, besides air.
          explode: false
          schema: { type: array, items: { $ref: '#/components/schemas/BlockRef' } }
          example: [water, leaves]
        - name: format
          in: query
          description: >-
            `npy` is an int64 array of shape (2, x, z): heights, then block ids. An empty column has the least int64
            and 0.
          schema: { type: string, enum: [json, npy], default: json }
      responses:
        '200':
          description: The heights and the blocks there.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Heightmap' } }
            application/octet-stream: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/map/{lod}/{cx}/{cz}.png:
    parameters:
      - $ref: '#/components/parameters/World'
      - { name: lod, in: path, required: true, schema: { $ref: '#/components/schemas/Lod' }, example: 3 }
      - $ref: '#/components/parameters/Cx'
      - $ref: '#/components/parameters/Cz'
    get:
      operationId: getMapTile
      tags: [Reading]
      summary: Get a shaded top-down tile
      parameters:
        - name: size
          in: query
          description: The tile's side, in cells and in pixels. `cx` and `cz` count tiles of this size.
          schema: { type: integer, enum: [32, 256], default: 32 }
        - $ref: '#/components/parameters/Rev'
      responses:
        '200':
          description: >-
            RGBA pixels, one for each column of cells, with x to the right and z down. Empty columns are transparent.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            image/png: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/picture.png:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: getPicture
      tags: [Reading]
      summary: Draw a box, or what a camera sees
      description: >-
        Give either `min` and `max`, to fit a box into the frame, or `at`, for the viewer's own camera. The picture is
        1280×720 unless you give a size; if you give one side, the other follows from the box, or is as 16:9.
      parameters:
        - name: min
          in: query
          description: One corner of the box, as `x,y,z`.
          explode: false
          schema: { $ref: '#/components/schemas/Position' }
          example: [-64, -16, -64]
        - name: max
          in: query
          description: The opposite corner, inclusive. The box has at most 131,072 voxels a side.
          explode: false
          schema: { $ref: '#/components/schemas/Position' }
          example: [63, 47, 63]
        - name: view
          in: query
          description: >-
            The side that the box is seen from, without perspective. `iso`, the default, looks down from the
            south-west; `top` has north (−z) up.
          schema: { type: string, enum: [iso, top, north, east, south, west] }
        - name: at
          in: query
          description: The camera's eye, as `x,y,z`.
          explode: false
          schema: { $ref: '#/components/schemas/Point' }
        - name: look
          in: query
          description: >-
            The camera's `yaw,pitch` in degrees, `0,0` unless given. Yaw 0 faces −z and 90 faces −x; pitch is from −90,
            straight down, to 90.
          explode: false
          schema: { type: array, items: { type: number }, minItems: 2, maxItems: 2 }
        - { name: width, in: query, schema: { type: integer, minimum: 1, maximum: 4096 } }
        - { name: height, in: query, schema: { type: integer, minimum: 1, maximum: 4096 } }
        - name: samples
          in: query
          description: Rays for each pixel; more give smooth edges. A picture has at most 2²⁵ rays.
          schema: { type: integer, enum: [1, 4, 16], default: 1 }
        - name: hour
          in: query
          description: The time of day, as in the viewer.
          schema: { type: number, minimum: 0, maximum: 24, default: 12 }
        - $ref: '#/components/parameters/Rev'
      responses:
        '200':
          description: RGBA pixels. Round a box, they are transparent.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
            Cache-Control: { $ref: '#/components/headers/Cache-Control' }
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            image/png: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/raycasts:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: castRays
      tags: [Reading]
      summary: Cast rays and segments
      description: >-
        A block smaller than its voxel is hit only where it is. For many rays, send the ray blob of docs/formats.md as
        `application/vnd.voxeld.rays`. The reply is then a hit blob. With JSON, give `hit`, `ignore` and `rev`
        either in the query or in the body.
      parameters:
        - name: hit
          in: query
          description: The kinds of block that count as a hit.
          explode: false
          schema: { $ref: '#/components/schemas/HitTypes' }
        - name: ignore
          in: query
          description: The blocks to pass through.
          explode: false
          schema: { $ref: '#/components/schemas/Ignored' }
        - $ref: '#/components/parameters/Rev'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/RaycastRequest' } }
          application/vnd.voxeld.rays: {}
      responses:
        '200':
          description: What each ray hits first.
          headers:
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/RaycastReply' } }
            application/octet-stream: {}
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/sweeps:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: sweepBoxes
      tags: [Reading]
      summary: Move boxes until they hit something
      description: Touching is no collision, so a box can slide along a floor.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/SweepRequest' } }
      responses:
        '200':
          description: What stops each box.
          headers:
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/SweepReply' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/edits:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: edit
      tags: [Writing]
      summary: Apply a transaction
      description: >-
        The ops apply in order, each seeing those before, and become one commit. A refused edit changes nothing. An edit
        that changes nothing and has no `meta` makes no revision.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Edit' }
            examples:
              hut:
                summary: Build a hut
                value:
                  ops:
                    - { op: box, min: [0, 40, 0], max: [6, 44, 6], block: planks, hollow: true }
                    - { op: box, min: [3, 41, 0], max: [3, 42, 0], block: air }
              mine:
                summary: Break a block only if it is still ore
                value:
                  actor: ana
                  expect: [{ pos: [4, 2, 9], block: iron_ore }]
                  ops: [{ op: set, pos: [4, 2, 9], block: air }]
              cut:
                summary: Advance a tilted drum, and record its pose
                value:
                  tick: 1200
                  meta: { boom_deg: 12.5 }
                  ops: [{ op: cylinder, from: [0, 5, 0], to: [30, 6, 2], radius: 5, sweep: [0, 0, 0.4], block: air }]
      responses:
        '200': { $ref: '#/components/responses/Committed' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }
    get:
      operationId: listCommits
      tags: [History]
      summary: List commits
      description: Oldest first. A filtered page may be short and still have a `next`.
      parameters:
        - name: after
          in: query
          description: Only commits after this revision.
          schema: { $ref: '#/components/schemas/Revision' }
        - name: until
          in: query
          description: Only commits up to and including this revision.
          schema: { $ref: '#/components/schemas/Revision' }
        - name: actor
          in: query
          description: Only this actor's commits.
          schema: { $ref: '#/components/schemas/Actor' }
        - name: label
          in: query
          description: Only commits with this label.
          schema: { $ref: '#/components/schemas/Label' }
        - $ref: '#/components/parameters/FilterMin'
        - $ref: '#/components/parameters/FilterMax'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: One page of commits.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/CommitList' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/edits/batch:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: editBatch
      tags: [Writing]
      summary: Make many edits, each its own commit
      description: >-
        They are applied in order, and one that is refused stops no other. Each counts against the rate limit. The reply
        comes once all are durable.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/EditBatch' } }
      responses:
        '200':
          description: What became of each.
          headers:
            Voxel-Revision: { $ref: '#/components/headers/Voxel-Revision' }
            Voxel-World: { $ref: '#/components/headers/Voxel-World' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/EditResults' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/imports:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: importFile
      tags: [Writing]
      summary: Import a .vox, .schem, .litematic, .schematic, structure .nbt or .npy file
      description: >-
        The format is known by the content. Colours and block states become block types, which a second import reuses.
        Block entities become data. The file becomes one commit; a refused file leaves no voxel and no block type behind.
      parameters:
        - name: at
          in: query
          required: true
          description: Where the least corner of the file's occupied box goes; for `.npy` or with `trim=false`, of the whole box.
          explode: false
          schema: { $ref: '#/components/schemas/Position' }
          example: [0, 40, 0]
        - { name: rotate, in: query, schema: { $ref: '#/components/schemas/Rotation' } }
        - { name: mirror, in: query, schema: { $ref: '#/components/schemas/Mirror' } }
        - name: air
          in: query
          description: Whether the file's air overwrites what is there.
          schema: { type: boolean, default: false }
        - name: trim
          in: query
          description: With `false`, the box that the file declares is kept, with the air at its edges.
          schema: { type: boolean, default: true }
        - $ref: '#/components/parameters/Actor'
        - $ref: '#/components/parameters/As'
        - $ref: '#/components/parameters/Tick'
        - $ref: '#/components/parameters/Label'
        - name: meta
          in: query
          description: Text to keep as the commit's `meta`. An import that changes nothing still makes no commit.
          schema: { type: string }
        - $ref: '#/components/parameters/DryRun'
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/octet-stream: { schema: { $ref: '#/components/schemas/Bytes' } }
      responses:
        '200':
          description: The file is placed.
          headers:
            Idempotent-Replay: { $ref: '#/components/headers/Idempotent-Replay' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/ImportReceipt' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/revision:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: findRevision
      tags: [History]
      summary: Find the revision at a time, tick or tag
      description: Give exactly one of `time`, `tick` and `tag`. Before the first commit, the answer is 0.
      parameters:
        - name: time
          in: query
          description: Finds the revision in force then.
          schema: { $ref: '#/components/schemas/Time' }
        - name: tick
          in: query
          description: Finds the last commit with the greatest tick at or below this one.
          schema: { $ref: '#/components/schemas/Tick' }
        - { name: tag, in: query, schema: { $ref: '#/components/schemas/TagName' } }
      responses:
        '200':
          description: The revision.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/RevisionReply' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/changes:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: getChanges
      tags: [History]
      summary: Get the net difference between two revisions
      description: '`from` may be later than `to`, which gives the way back.'
      parameters:
        - name: from
          in: query
          description: Required, unless there is a `from_world`; then it is a revision of that, and its newest by default.
          schema: { $ref: '#/components/schemas/Revision' }
          example: 0
        - name: from_world
          in: query
          description: Compares with another world, with block types matched by name. One that is not related needs a box.
          schema: { type: string }
        - name: actor
          in: query
          description: Only what this actor's commits did, from what the first found to what the last left.
          schema: { $ref: '#/components/schemas/Actor' }
        - name: label
          in: query
          description: Only what was done by commits with this label.
          schema: { $ref: '#/components/schemas/Label' }
        - name: to
          in: query
          description: The newest revision, unless given.
          schema: { $ref: '#/components/schemas/Revision' }
        - $ref: '#/components/parameters/FilterMin'
        - $ref: '#/components/parameters/FilterMax'
        - name: runs
          in: query
          description: Whether each chunk lists its changed voxels.
          schema: { type: boolean, default: true }
        - name: lods
          in: query
          description: The levels for which to list `stale` meshes.
          explode: false
          schema: { type: array, items: { $ref: '#/components/schemas/Lod' } }
      responses:
        '200':
          description: What turns `from` into `to`.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Changes' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/reverts:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: revert
      tags: [History]
      summary: Undo chosen commits
      description: Restores the voxels that the chosen commits changed. A revert is a new commit, so it can be reverted.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/Revert' } }
      responses:
        '200':
          description: The voxels are restored.
          headers:
            Idempotent-Replay: { $ref: '#/components/headers/Idempotent-Replay' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/RevertReceipt' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/merges:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: merge
      tags: [History]
      summary: Merge a related world's changes
      description: >-
        Three-way, voxel by voxel, as one commit. The base is where the worlds parted, or what their last merge in either
        direction took. It needs `read` in the source, and `admin` to bring a new family of blocks.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/Merge' } }
      responses:
        '200':
          description: The changes are merged.
          headers:
            Idempotent-Replay: { $ref: '#/components/headers/Idempotent-Replay' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/MergeReceipt' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/tags:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: listTags
      tags: [History]
      summary: List tags
      responses:
        '200':
          description: Every tag, in order of name.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/TagList' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/tags/{name}:
    parameters:
      - $ref: '#/components/parameters/World'
      - { name: name, in: path, required: true, schema: { $ref: '#/components/schemas/TagName' } }
    get:
      operationId: getTag
      tags: [History]
      summary: Get a tag
      responses:
        '200':
          description: The tag.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Tag' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
    put:
      operationId: putTag
      tags: [History]
      summary: Name a revision
      description: It moves a tag that has the name. A tag does not stop pruning, and a fork starts with none.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/NewTag' } }
      responses:
        '200':
          description: The tag.
          content:
            application/json: { schema: { $ref: '#/components/schemas/Tag' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }
    delete:
      operationId: deleteTag
      tags: [History]
      summary: Delete a tag
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      responses:
        '204': { description: The tag is gone. }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/zones:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: listZones
      tags: [Writing]
      summary: List zones
      parameters:
        - { name: after, in: query, description: The `next` of the page before., schema: { $ref: '#/components/schemas/ZoneName' } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 10000 } }
      responses:
        '200':
          description: The zones, in order of name.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/ZoneList' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/worlds/{world}/zones/{name}:
    parameters:
      - $ref: '#/components/parameters/World'
      - { name: name, in: path, required: true, schema: { $ref: '#/components/schemas/ZoneName' } }
    get:
      operationId: getZone
      tags: [Writing]
      summary: Get a zone
      responses:
        '200':
          description: The zone.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Zone' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
    put:
      operationId: putZone
      tags: [Writing]
      summary: Say who may write in a box
      description: >-
        The smallest zone that holds a voxel decides. A write below `admin` that would change a block or its data where
        that zone does not list its actor is refused whole. This replaces a zone of the same name. A fork starts with none.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/NewZone' } }
      responses:
        '200':
          description: The zone.
          content:
            application/json: { schema: { $ref: '#/components/schemas/Zone' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }
    delete:
      operationId: deleteZone
      tags: [Writing]
      summary: Delete a zone
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      responses:
        '204': { description: The zone is gone. }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/forks:
    parameters:
      - $ref: '#/components/parameters/World'
    post:
      operationId: fork
      tags: [History]
      summary: Fork a world at any revision
      description: >-
        The fork has its parent's settings, block types and history, and carries on from `rev`. The cost does not depend
        on the world's size.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/Fork' } }
      responses:
        '201':
          description: The new world.
          headers:
            Location: { $ref: '#/components/headers/Location' }
            Idempotent-Replay: { $ref: '#/components/headers/Idempotent-Replay' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/World' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '410': { $ref: '#/components/responses/Pruned' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/worlds/{world}/live:
    parameters:
      - $ref: '#/components/parameters/World'
    get:
      operationId: live
      tags: [Live]
      summary: Open a WebSocket for diffs and edits
      description: |
        The client sends `ClientMessage`s as JSON text, and the daemon sends `ServerMessage`s.

        ```
        → {"type":"subscribe","id":"s1","min":[0,0,0],"max":[99,99,99],"since":41}
        ← {"type":"subscribed","id":"s1","world":"…","revision":41}
        ← {"type":"diff","commits":[{"revision":42,"previous":41,"chunks":[…],"stale":[…],…}]}
        → {"type":"edit","id":"a1","ops":[…]}
        ← {"type":"receipt","id":"a1","revision":43,…}
        ```

        A message holds whole commits, in order. To resume after a lost connection, subscribe with the `world` id and
        the last revision heard of as `since`. If the world is deleted, an `error` comes and the socket closes with 1001.

        A browser cannot set `Authorization`, so it offers the subprotocols `voxeld` and `bearer.<token>`.
      responses:
        '101':
          description: The connection is now a WebSocket, which carries these messages.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: '#/components/schemas/ClientMessage'
                  - $ref: '#/components/schemas/ServerMessage'
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/jobs:
    post:
      operationId: startJob
      tags: [Jobs]
      summary: Pregenerate a box
      description: >-
        The job yields to live requests and passes over chunks that are already stored. One that cannot fit under the
        cap on generated chunks is refused, or fails, saying so.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: '#/components/schemas/NewJob' } }
      responses:
        '202':
          description: The job has started.
          headers:
            Location: { $ref: '#/components/headers/Location' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Job' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/jobs/{id}:
    parameters:
      - name: id
        in: path
        required: true
        description: The job's id.
        schema: { type: string }
    get:
      operationId: getJob
      tags: [Jobs]
      summary: Get a job's progress
      responses:
        '200':
          description: The job.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Job' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }
    delete:
      operationId: cancelJob
      tags: [Jobs]
      summary: Cancel a job
      description: A job that has ended keeps its state.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IfNoneMatch'
      responses:
        '200':
          description: The job.
          content:
            application/json: { schema: { $ref: '#/components/schemas/Job' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '502': { $ref: '#/components/responses/Unconfirmed' }
        '503': { $ref: '#/components/responses/Busy' }

  /healthz:
    get:
      operationId: getHealth
      tags: [Operating]
      summary: Check that the daemon is alive
      security: []
      responses:
        '200':
          description: It is alive.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Health' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '503': { $ref: '#/components/responses/Busy' }

  /readyz:
    get:
      operationId: getReadiness
      tags: [Operating]
      summary: Check that the daemon can serve
      description: >-
        It fails while the daemon is stopping or superseded, or is a follower that is far behind; and, with
        the code `damaged`, once the background check has found damage in its data.
      security: []
      responses:
        '200':
          description: It is ready.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Health' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '503': { $ref: '#/components/responses/Busy' }

  /metrics:
    get:
      operationId: getMetrics
      tags: [Operating]
      summary: Read the daemon's figures
      description: In Prometheus's text format. With a secret it needs a token of any scope, even if reading is public.
      responses:
        '200':
          description: Requests, time in each stage, caches, queues, subscribers and disk.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            text/plain: { schema: { type: string } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/backup:
    get:
      operationId: getBackup
      tags: [Operating]
      summary: Download every world
      description: >-
        One moment of all worlds and their history, taken while edits go on, for `voxeld restore`. It needs the scope
        `admin` over all worlds, and room for one copy in the data directory. It has no ETag.
      responses:
        '200':
          description: The backup.
          content:
            application/octet-stream: {}
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /v1/replication:
    get:
      operationId: getReplication
      tags: [Operating]
      summary: Read the daemon's role and lag
      description: With a secret it needs a token of any scope, even if reading is public.
      responses:
        '200':
          description: How this daemon stands.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/json: { schema: { $ref: '#/components/schemas/Replication' } }
        '304': { $ref: '#/components/responses/NotModified' }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '503': { $ref: '#/components/responses/Busy' }

  /v1/promotion:
    post:
      operationId: promote
      tags: [Operating]
      summary: Make this follower the primary
      description: >-
        It fences the old primary out of the stream, applies what is left there, and gives every world a new id. Writes
        that the old primary had not published are lost. Just after the reply the daemon closes its connections and
        sockets, and goes on as the primary. On a primary, or a daemon that is alone, nothing changes. It needs the
        scope `admin` over all worlds.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                force:
                  description: Also if it cannot reach the broker, or lacks writes that were published.
                  type: boolean
                  default: false
              examples:
                - { force: false }
      responses:
        '200':
          description: >-
            It is the primary. `lag.entries` counts the writes that it had heard of and never got, and `broker` is false
            if the old primary is not fenced out yet.
          content:
            application/json: { schema: { $ref: '#/components/schemas/Replication' } }
        '400': { $ref: '#/components/responses/Invalid' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '429': { $ref: '#/components/responses/RateLimited' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Busy' }
        '507': { $ref: '#/components/responses/DiskFull' }

  /:
    get:
      operationId: getViewer
      tags: [Operating]
      summary: Open the viewer
      security: []
      responses:
        '200':
          description: The viewer's page.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            text/html: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }

  /docs:
    get:
      operationId: getDocs
      tags: [Operating]
      summary: Open this reference
      security: []
      responses:
        '200':
          description: The API reference, as a page.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            text/html: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }

  /openapi.yaml:
    get:
      operationId: getOpenApi
      tags: [Operating]
      summary: Get this description
      security: []
      responses:
        '200':
          description: The OpenAPI description.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            application/yaml: {}
        '304': { $ref: '#/components/responses/NotModified' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }

  /{file}:
    get:
      operationId: getAsset
      tags: [Operating]
      summary: Get one of the viewer's files
      security: []
      parameters:
        - { name: file, in: path, required: true, schema: { type: string }, example: index.html }
      responses:
        '200':
          description: The file.
          headers:
            ETag: { $ref: '#/components/headers/ETag' }
          content:
            '*/*': {}
        '304': { $ref: '#/components/responses/NotModified' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '412': { $ref: '#/components/responses/PreconditionFailed' }

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: >-
        Needed only when the daemon has a `VOXELD_SECRET`. An HS256 JWT signed with the secret's bytes, with the claims
        `sub`, `exp` and `scope` (`read`, `write` or `admin`), and optionally `worlds`, `region` and `max_voxels`. `sub`
        becomes each commit's actor. `write` allows edits, and reverts of one's own commits. Changing worlds or block
        types, imports, forks and jobs need `admin`.

  parameters:
    World:
      name: world
      in: path
      required: true
      description: The world's name or id.
      schema: { type: string }
      example: main
    Cx: { name: cx, in: path, required: true, schema: { $ref: '#/components/schemas/NodeCoordinate' }, example: 0 }
    Cy: { name: cy, in: path, required: true, schema: { $ref: '#/components/schemas/NodeCoordinate' }, example: 0 }
    Cz: { name: cz, in: path, required: true, schema: { $ref: '#/components/schemas/NodeCoordinate' }, example: 0 }
    Lod:
      name: lod
      in: query
      description: The level of detail; 0 unless given.
      schema: { $ref: '#/components/schemas/Lod' }
    Rev:
      name: rev
      in: query
      description: The revision to read; the newest unless given.
      schema: { $ref: '#/components/schemas/Revision' }
    Min:
      name: min
      in: query
      required: true
      description: The box's least corner, as `x,y,z`.
      explode: false
      schema: { $ref: '#/components/schemas/Position' }
      example: [0, 0, 0]
    Max:
      name: max
      in: query
      required: true
      description: The box's greatest corner, inclusive.
      explode: false
      schema: { $ref: '#/components/schemas/Position' }
      example: [15, 63, 15]
    FilterMin:
      name: min
      in: query
      description: With `max`, only changes inside this box.
      explode: false
      schema: { $ref: '#/components/schemas/Position' }
    FilterMax:
      name: max
      in: query
      description: With `min`, only changes inside this box.
      explode: false
      schema: { $ref: '#/components/schemas/Position' }
    Limit:
      name: limit
      in: query
      description: The most entries on a page.
      schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
    Actor: { name: actor, in: query, schema: { $ref: '#/components/schemas/Actor' } }
    As: { name: as, in: query, schema: { $ref: '#/components/schemas/As' } }
    Tick: { name: tick, in: query, schema: { $ref: '#/components/schemas/Tick' } }
    Label: { name: label, in: query, schema: { $ref: '#/components/schemas/Label' } }
    DryRun: { name: dry_run, in: query, schema: { $ref: '#/components/schemas/DryRun' } }
    IfMatch:
      name: If-Match
      in: header
      description: Write only if a `GET` of this URL has one of these ETags now, or with `*` gives anything.
      schema: { type: string }
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: Write only if a `GET` of this URL has none of these ETags now, or with `*` gives nothing.
      schema: { type: string }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      schema: { $ref: '#/components/schemas/IdempotencyKey' }

  headers:
    ETag:
      description: A hash of the content, for `If-Match` and `If-None-Match`.
      required: true
      schema: { $ref: '#/components/schemas/ETag' }
    Cache-Control:
      description: '`immutable` for block ids asked for by world id and `rev`; otherwise `no-cache`.'
      required: true
      schema: { type: string }
    Voxel-Revision:
      description: The revision that was read.
      required: true
      schema: { $ref: '#/components/schemas/Revision' }
    Voxel-World:
      description: The id of the world that was read. With the revision, it names one state for good.
      required: true
      schema: { $ref: '#/components/schemas/WorldId' }
    Location:
      description: The address of what was made.
      required: true
      schema: { type: string }
    Idempotent-Replay:
      description: Present when this is the stored answer to an earlier request with the same key.
      schema: { type: string, const: 'true' }
    Retry-After:
      description: Seconds to wait.
      schema: { type: integer, minimum: 0 }

  responses:
    Committed:
      description: The write is durable, or was a dry run, or changed nothing.
      headers:
        Idempotent-Replay: { $ref: '#/components/headers/Idempotent-Replay' }
      content:
        application/json: { schema: { $ref: '#/components/schemas/EditReceipt' } }
    NotModified:
      description: The content still has the ETag given in `If-None-Match`.
      headers:
        ETag: { $ref: '#/components/headers/ETag' }
    Invalid:
      description: '`invalid`: the request is malformed or out of range.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    Unauthorized:
      description: '`unauthorized`: the token is missing, expired or badly signed.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    Forbidden:
      description: '`forbidden`: the token does not allow this, or there is no secret and the `Host` or `Origin` is foreign.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    NotFound:
      description: '`world_not_found`, `revision_not_found` for one not yet made, or `not_found`.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    Conflict:
      description: '`name_taken`, `expectation_failed`, `merge_conflict`, or `idempotency_conflict` for a key used with another request.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    Pruned:
      description: '`pruned`: the revision is older than the world keeps.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    PreconditionFailed:
      description: '`precondition_failed`: `If-Match` or `If-None-Match` does not hold, and nothing was changed.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    TooLarge:
      description: '`too_large`: the request is over a limit, which `detail` names.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    RateLimited:
      description: '`rate_limited`: too many requests; try again later.'
      headers:
        Retry-After: { $ref: '#/components/headers/Retry-After' }
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    Failed:
      description: '`damaged`: stored data failed its checksum; or `internal`.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    Unconfirmed:
      description: >-
        `unconfirmed`: a follower sent the write to its primary and heard nothing back, so it may or may not have been
        made. Sending it again with the same idempotency key settles that.
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    Busy:
      description: >-
        Nothing was done; try again later. `busy`: a queue is full, the daemon is stopping, or it is a follower that is
        behind. `no_primary`: a follower cannot reach its primary. `not_primary`: another daemon has taken over.
      headers:
        Retry-After: { $ref: '#/components/headers/Retry-After' }
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
    DiskFull:
      description: '`disk_full`: nothing was written.'
      content:
        application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }

  schemas:
    # Space and time

    Coordinate:
      description: A voxel coordinate, from −2³⁶ to 2³⁶−1.
      type: integer
      minimum: -68719476736
      maximum: 68719476735
    NodeCoordinate:
      description: A chunk or node coordinate. At level L it runs from −2^(31−L) to 2^(31−L)−1.
      type: integer
      minimum: -2147483648
      maximum: 2147483647
    Lod:
      description: A level of detail. A cell at level L is 2^L voxels a side.
      type: integer
      minimum: 0
      maximum: 7
    Position:
      description: A voxel, as `[x,y,z]`.
      type: array
      items: { $ref: '#/components/schemas/Coordinate' }
      minItems: 3
      maxItems: 3
      examples: [[4, 2, 9]]
    Point:
      description: A continuous point or vector, in voxels. A voxel's centre is at +0.5.
      type: array
      items: { type: number }
      minItems: 3
      maxItems: 3
      examples: [[4.5, 2.5, 9.5]]
    ChunkPosition:
      description: A chunk, as `[cx,cy,cz]`.
      type: array
      items: { $ref: '#/components/schemas/NodeCoordinate' }
      minItems: 3
      maxItems: 3
    LocalPosition:
      description: A cell within its chunk or node.
      type: array
      items: { type: integer, minimum: 0, maximum: 31 }
      minItems: 3
      maxItems: 3
    Normal:
      description: The direction out of the face that was hit; `[0,0,0]` from inside a block.
      type: array
      items: { type: integer, minimum: -1, maximum: 1 }
      minItems: 3
      maxItems: 3
    Node:
      description: A node, as `[lod,cx,cy,cz]`.
      type: array
      prefixItems:
        - $ref: '#/components/schemas/Lod'
        - $ref: '#/components/schemas/NodeCoordinate'
        - $ref: '#/components/schemas/NodeCoordinate'
        - $ref: '#/components/schemas/NodeCoordinate'
      minItems: 4
      maxItems: 4
      examples: [[0, 0, 0, 0]]
    Box:
      description: The voxels from `min` to `max`, inclusive.
      type: object
      required: [min, max]
      properties:
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
    Face: { type: string, enum: ['+x', '-x', '+y', '-y', '+z', '-z'] }
    Rotation:
      description: Degrees counter-clockwise about +y, seen from above, so that 90 turns +x to −z. Follows `mirror`.
      type: integer
      enum: [0, 90, 180, 270, -90, -180, -270]
    Mirror:
      description: The axis along which to flip.
      type: string
      enum: [x, 'y', z]
    Revision:
      description: 0 is the land as generated; each commit adds 1.
      type: integer
      minimum: 0
    Time:
      description: RFC 3339. Replies are in UTC, and a world's times never run backwards.
      type: string
      format: date-time
    Count: { type: integer, minimum: 0 }
    ETag: { type: string, pattern: '^"[0-9a-f]{16}"$' }
    Bytes: { type: string, format: binary }

    # Errors

    ErrorCode:
      description: Later versions may add codes; go by the status for one that you do not know.
      anyOf: [{ $ref: '#/components/schemas/KnownErrorCode' }, { type: string }]
    KnownErrorCode:
      type: string
      enum:
        - invalid
        - unauthorized
        - forbidden
        - not_found
        - world_not_found
        - revision_not_found
        - method_not_allowed
        - timeout
        - name_taken
        - expectation_failed
        - merge_conflict
        - idempotency_conflict
        - pruned
        - precondition_failed
        - too_large
        - rate_limited
        - headers_too_large
        - damaged
        - internal
        - busy
        - no_primary
        - not_primary
        - unconfirmed
        - disk_full
    Problem:
      description: An RFC 9457 problem.
      type: object
      required: [title, status, code, detail]
      properties:
        title: { type: string }
        status: { type: integer, minimum: 400, maximum: 599 }
        code: { $ref: '#/components/schemas/ErrorCode' }
        detail: { type: string, minLength: 1, description: 'Names the field, the limit and the fix.' }
        conflict: { $ref: '#/components/schemas/Conflict' }
        conflicts: { $ref: '#/components/schemas/Count' }
        conflicting: { $ref: '#/components/schemas/Conflicting' }
    Conflict:
      description: Why an expectation failed, or where a write is forbidden.
      anyOf:
        - $ref: '#/components/schemas/VoxelConflict'
        - $ref: '#/components/schemas/RevisionConflict'
        - $ref: '#/components/schemas/DataConflict'
        - $ref: '#/components/schemas/PlaceConflict'
    DataConflict:
      description: A voxel of `expect` has other data.
      type: object
      required: [pos, block, data_revision]
      properties:
        pos: { $ref: '#/components/schemas/Position' }
        block: { type: string }
        data_revision: { $ref: '#/components/schemas/Revision' }
    PlaceConflict:
      description: A voxel in a zone that does not list the actor or, with no `zone`, outside the token's region.
      type: object
      required: [pos]
      properties:
        zone: { $ref: '#/components/schemas/ZoneName' }
        pos: { $ref: '#/components/schemas/Position' }
        op: { type: integer, minimum: 0, description: Its place in `ops`. }
    VoxelConflict:
      description: A voxel of `expect` holds another block.
      type: object
      required: [pos, block, expected]
      properties:
        pos: { $ref: '#/components/schemas/Position' }
        block: { type: string, description: What is there. }
        expected: { type: string }
    RevisionConflict:
      description: A commit changed the box of `expect_unchanged`.
      type: object
      required: [revision]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }

    # Worlds

    WorldId:
      description: Never reused. Creating a name again gives a new id.
      type: string
      format: uuid
    WorldName:
      description: >-
        Up to 64 bytes of printable UTF-8 without `/`, `\` or `%`, and not like an id. Matched in any ASCII letter case.
      type: string
      minLength: 1
      maxLength: 64
      examples: [valley]
    Generator:
      description: |
        - `terrain`: oceans, plains, forests and mountains, with caves and ores
        - `density`: 3D noise against a threshold, for caverns and floating land
        - `layers`: flat strata; by default grass at y = −1 over dirt over stone
        - `empty`: air
        - `heightmap`: soil, rock and sea that follow an uploaded picture
      type: string
      enum: [terrain, density, layers, empty, heightmap]
    GeneratorParams:
      description: Each generator takes its own parameters; `docs/terrain.md` has their ranges and defaults.
      type: object
      properties:
        sea_level: { type: integer, description: For `terrain` and `heightmap`. Water fills open space below it. }
        height_range: { type: integer, description: 'For `terrain` and `density`. How far the land rises, in voxels.' }
        scale:
          description: For `terrain` and `density`, it multiplies the size of the land's features. For `heightmap`, voxels a pixel.
          type: number
        caves: { type: number, description: 'For `terrain`. The amount of caves: 1 by default, 0 for none.' }
        ores: { type: number, description: 'For `terrain`. The amount of ore: 1 by default, 0 for none.' }
        forests: { type: number, description: 'For `terrain`. The amount of forest: 1 by default, 0 for none.' }
        oceans: { type: number, description: 'For `terrain`. The amount of ocean: 1 by default, 0 for none.' }
        threshold: { type: number, description: For `density`. Noise above this is solid. }
        layers:
          description: For `layers`, from the bottom up.
          type: array
          maxItems: 256
          items: { $ref: '#/components/schemas/Layer' }
        heightmap: { $ref: '#/components/schemas/HeightmapId' }
        low: { type: number, description: For `heightmap`. The y of the top voxel where the picture is black. }
        high: { type: number, description: For `heightmap`. The y of the top voxel where the picture is white. }
        palette:
          description: For `terrain` and `heightmap`. By the name of a block that it makes, the block to put in its place.
          type: object
          additionalProperties: { $ref: '#/components/schemas/BlockRef' }
        veins:
          description: For `terrain` and `heightmap`. They apply in order, after the palette.
          type: array
          maxItems: 16
          items: { $ref: '#/components/schemas/Vein' }
    Vein:
      description: Pockets of `block` in place of `in`, at y from `above` up to, not including, `below`.
      type: object
      required: [block, in]
      properties:
        block: { $ref: '#/components/schemas/BlockRef' }
        in: { $ref: '#/components/schemas/BlockRef' }
        above: { type: integer }
        below: { type: integer }
        amount: { type: number, exclusiveMinimum: 0, maximum: 100, description: 'About how many percent of `in` it takes: 1 by default.' }
    HeightmapId:
      description: Names an uploaded heightmap.
      type: string
      pattern: '^[0-9a-fA-F]{32}$'
    HeightmapReceipt:
      type: object
      required: [id, width, height, darkest, lightest]
      properties:
        id: { $ref: '#/components/schemas/HeightmapId' }
        width: { type: integer, minimum: 1, description: 'In pixels, along x.' }
        height: { type: integer, minimum: 1, description: 'In pixels, along z.' }
        darkest: { type: number, minimum: 0, maximum: 1, description: 'The least value, as a share of white.' }
        lightest: { type: number, minimum: 0, maximum: 1, description: 'The greatest value, as a share of white.' }
    Layer:
      description: Fills from the layer before up to, not including, `below`. The first has no bottom.
      type: object
      required: [block, below]
      properties:
        block: { $ref: '#/components/schemas/BlockRef' }
        below: { type: integer }
    Retention:
      description: How much history to keep. With neither limit, everything is kept.
      type: object
      properties:
        max_revisions: { type: [integer, 'null'], minimum: 1, description: Keep this many of the newest revisions. }
        max_age_seconds: { type: [number, 'null'], exclusiveMinimum: 0, description: Keep revisions for this long. }
    NewWorld:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: { $ref: '#/components/schemas/WorldName' }
        generator: { $ref: '#/components/schemas/Generator' }
        seed: { type: integer, description: Random unless given. }
        params: { $ref: '#/components/schemas/GeneratorParams' }
        bounds: { $ref: '#/components/schemas/Box' }
        voxel_size: { type: number, exclusiveMinimum: 0, default: 1, description: The side of a voxel in metres. }
        position:
          description: Where the world's origin lies, in metres. Coordinates in the API stay in voxels.
          type: array
          items: { type: number }
          minItems: 3
          maxItems: 3
        blocks:
          description: Types to add to the built-in ones. `params` may use them.
          type: array
          items: { $ref: '#/components/schemas/NewBlockType' }
        retention: { $ref: '#/components/schemas/Retention' }
    WorldUpdate:
      type: object
      additionalProperties: false
      properties:
        spawn:
          description: Where visitors begin. With `null`, it is again the safe place nearest to the generator's choice.
          oneOf: [{ $ref: '#/components/schemas/Position' }, { type: 'null' }]
        retention:
          description: Replaces the retention whole; `null` keeps everything.
          oneOf: [{ $ref: '#/components/schemas/Retention' }, { type: 'null' }]
      examples: [{ retention: { max_revisions: 1000 } }]
    World:
      type: object
      required:
        - id
        - name
        - generator
        - generator_version
        - seed
        - params
        - bounds
        - voxel_size
        - position
        - retention
        - created
        - revision
        - oldest_revision
        - parent
        - spawn
        - stored_chunks
        - generated_chunks
        - edited_chunks
      properties:
        id: { $ref: '#/components/schemas/WorldId' }
        name: { $ref: '#/components/schemas/WorldName' }
        generator: { $ref: '#/components/schemas/Generator' }
        generator_version: { type: integer, minimum: 1, description: Kept for the world's life. }
        seed: { type: integer }
        params: { $ref: '#/components/schemas/GeneratorParams' }
        bounds:
          description: '`null` for an endless world.'
          oneOf: [{ $ref: '#/components/schemas/Box' }, { type: 'null' }]
        voxel_size: { type: number, exclusiveMinimum: 0, description: The side of a voxel in metres. }
        position:
          description: Where the world's origin lies, in metres.
          type: array
          items: { type: number }
          minItems: 3
          maxItems: 3
        retention: { $ref: '#/components/schemas/Retention' }
        created: { $ref: '#/components/schemas/Time' }
        revision:
          description: The newest revision.
          $ref: '#/components/schemas/Revision'
        oldest_revision:
          description: Revisions before this one are pruned.
          $ref: '#/components/schemas/Revision'
        parent:
          description: Where this world was forked from, if it was.
          oneOf: [{ $ref: '#/components/schemas/Parent' }, { type: 'null' }]
        spawn:
          description: The voxel for a newcomer's feet, on dry land where there is any.
          $ref: '#/components/schemas/Position'
        stored_chunks:
          description: The sum of `generated_chunks` and `edited_chunks`.
          $ref: '#/components/schemas/Count'
        generated_chunks: { $ref: '#/components/schemas/Count' }
        edited_chunks: { $ref: '#/components/schemas/Count' }
    Parent:
      type: object
      required: [id, name, revision]
      properties:
        id: { $ref: '#/components/schemas/WorldId' }
        name: { $ref: '#/components/schemas/WorldName' }
        revision: { $ref: '#/components/schemas/Revision' }
    WorldList:
      type: object
      required: [worlds, next]
      properties:
        worlds: { type: array, items: { $ref: '#/components/schemas/World' } }
        next: { type: [string, 'null'], description: 'The `after` of the next page, if there is one.' }

    # Blocks

    BlockId: { type: integer, minimum: 0, maximum: 65535, description: 0 is air. }
    BlockName:
      description: Up to 255 bytes of printable UTF-8, not all digits. Matched in any ASCII letter case.
      type: string
      minLength: 1
      maxLength: 255
      examples: [stone]
    BlockRef:
      description: >-
        A block type, by name or id; or a state of a family, as `family[key=value,…]`, which a write adds if it is new.
        In `only`, `ignore` and `expect`, `family[*]` stands for all of its states.
      oneOf:
        - $ref: '#/components/schemas/BlockName'
        - $ref: '#/components/schemas/BlockId'
    BlockCounts:
      description: Voxels by block name. Air is counted, and zeros are left out.
      type: object
      additionalProperties: { type: integer, minimum: 1 }
      examples: [{ stone: 16, iron_ore: 1 }]
    Matter:
      description: Gas has no faces and hides none.
      type: string
      enum: [solid, liquid, gas]
    Color:
      description: Shown on faces without a texture, and on maps. Replies have six digits.
      type: string
      pattern: '^#([0-9a-fA-F]{3}){1,2}$'
      examples: ['#55595e']
    BlockSize:
      description: A box centred on the floor of its voxel. For a type with `boxes`, the least such box round them.
      type: array
      items: { type: number, exclusiveMinimum: 0, maximum: 1 }
      minItems: 3
      maxItems: 3
      examples: [[1, 0.5, 1]]
    BlockShape:
      description: A family of shapes whose boxes follow from the state in the type's name.
      type: string
      enum: [slab, stairs, fence, wall, pane, door, trapdoor, gate, ladder, torch, plant, layer, pillar]
    BlockBoxes:
      description: Each is `[x0,y0,z0,x1,y1,z1]` within the voxel, kept to 1/64,000. They may overlap.
      type: array
      minItems: 1
      maxItems: 32
      items: { type: array, items: { type: number, minimum: 0, maximum: 1 }, minItems: 6, maxItems: 6 }
    Collides: { type: boolean, description: 'False lets sweeps and walkers through; rays still hit it. By default all do but plants and torches.' }
    Cutout: { type: boolean, description: The clear pixels of its textures are holes. By default only a plant's are. }
    Emission: { type: integer, minimum: 0, maximum: 15, description: The block light that it gives off. }
    LightFilter:
      description: >-
        `opaque` stops light, and is the default for a full opaque cube. `dim` lets it spread but stops the sky from
        falling through, and is the default for liquids. `clear` does neither.
      type: string
      enum: [opaque, dim, clear]
    LightLevel: { type: integer, minimum: 0, maximum: 15 }
    ChangedLight:
      description: For a subscription with `light`, the parts of its box in which light may have changed.
      type: array
      items: { $ref: '#/components/schemas/Box' }
    BlockMeta:
      description: The caller's own JSON, at most 4 KiB. A new state starts with that of its family's first type.
    Opacity:
      description: Only 1 is opaque. The default is 1 for a solid, 0.65 for a liquid and 0 for gas.
      type: number
      minimum: 0
      maximum: 1
    Speed:
      description: Multiplies the pace of whoever walks on the block or moves through it.
      type: number
      minimum: 0
      maximum: 100
    TextureName: { type: string, pattern: '^[A-Za-z0-9_.-]{1,63}$', examples: [planks] }
    FaceTextures:
      description: The texture of each face that has one.
      type: object
      properties:
        +x: { $ref: '#/components/schemas/TextureName' }
        -x: { $ref: '#/components/schemas/TextureName' }
        +y: { $ref: '#/components/schemas/TextureName' }
        -y: { $ref: '#/components/schemas/TextureName' }
        +z: { $ref: '#/components/schemas/TextureName' }
        -z: { $ref: '#/components/schemas/TextureName' }
    TextureChoice:
      description: A texture, which need not be uploaded yet; `null` shows the colour.
      oneOf: [{ $ref: '#/components/schemas/TextureName' }, { type: 'null' }]
    TextureChoices:
      description: Textures by face. `all` stands for every face, and `side` for the four upright ones.
      type: object
      additionalProperties: false
      properties:
        all: { $ref: '#/components/schemas/TextureChoice' }
        side: { $ref: '#/components/schemas/TextureChoice' }
        +x: { $ref: '#/components/schemas/TextureChoice' }
        -x: { $ref: '#/components/schemas/TextureChoice' }
        +y: { $ref: '#/components/schemas/TextureChoice' }
        -y: { $ref: '#/components/schemas/TextureChoice' }
        +z: { $ref: '#/components/schemas/TextureChoice' }
        -z: { $ref: '#/components/schemas/TextureChoice' }
    BlockType:
      type: object
      required: [id, guid, name, type, color, textures, size, opacity, speed]
      properties:
        id: { $ref: '#/components/schemas/BlockId' }
        guid: { type: string, format: uuid }
        name: { $ref: '#/components/schemas/BlockName' }
        type: { $ref: '#/components/schemas/Matter' }
        color: { $ref: '#/components/schemas/Color' }
        textures: { $ref: '#/components/schemas/FaceTextures' }
        size: { $ref: '#/components/schemas/BlockSize' }
        opacity: { $ref: '#/components/schemas/Opacity' }
        speed: { $ref: '#/components/schemas/Speed' }
        collides: { $ref: '#/components/schemas/Collides' }
        cutout: { $ref: '#/components/schemas/Cutout' }
        light: { $ref: '#/components/schemas/Emission' }
        light_filter: { $ref: '#/components/schemas/LightFilter' }
        shape: { $ref: '#/components/schemas/BlockShape' }
        boxes: { $ref: '#/components/schemas/BlockBoxes' }
        family: { $ref: '#/components/schemas/Family' }
        properties: { $ref: '#/components/schemas/StateProperties' }
        meta: { $ref: '#/components/schemas/BlockMeta' }
    Family: { type: string, description: 'For a type with a shape, or one of Minecraft''s: its name up to the bracket.' }
    StateProperties:
      description: Those in its name, and the defaults of the others that its shape knows.
      type: object
      additionalProperties: { type: string }
    LibraryType:
      type: object
      required: [name, type, color, textures, size, opacity, speed, collides, cutout, light, light_filter]
      properties:
        name: { $ref: '#/components/schemas/BlockName' }
        type: { $ref: '#/components/schemas/Matter' }
        color: { $ref: '#/components/schemas/Color' }
        textures: { $ref: '#/components/schemas/FaceTextures' }
        size: { $ref: '#/components/schemas/BlockSize' }
        opacity: { $ref: '#/components/schemas/Opacity' }
        speed: { $ref: '#/components/schemas/Speed' }
        collides: { $ref: '#/components/schemas/Collides' }
        cutout: { $ref: '#/components/schemas/Cutout' }
        light: { $ref: '#/components/schemas/Emission' }
        light_filter: { $ref: '#/components/schemas/LightFilter' }
        shape: { $ref: '#/components/schemas/BlockShape' }
        boxes: { $ref: '#/components/schemas/BlockBoxes' }
        family: { $ref: '#/components/schemas/Family' }
        properties: { $ref: '#/components/schemas/StateProperties' }
    Library:
      type: object
      required: [blocks]
      properties:
        blocks: { type: array, items: { $ref: '#/components/schemas/LibraryType' } }
    NewBlockType:
      description: Solid, grey, full-size and opaque, unless said otherwise. Give at most one of `size`, `boxes` and `shape`.
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: { $ref: '#/components/schemas/BlockName' }
        guid: { type: string, format: uuid, description: Random unless given. }
        type: { $ref: '#/components/schemas/Matter' }
        color: { $ref: '#/components/schemas/Color' }
        textures: { $ref: '#/components/schemas/TextureChoices' }
        size: { $ref: '#/components/schemas/BlockSize' }
        opacity: { $ref: '#/components/schemas/Opacity' }
        speed: { $ref: '#/components/schemas/Speed' }
        collides: { $ref: '#/components/schemas/Collides' }
        cutout: { $ref: '#/components/schemas/Cutout' }
        light: { $ref: '#/components/schemas/Emission' }
        light_filter: { $ref: '#/components/schemas/LightFilter' }
        shape: { $ref: '#/components/schemas/BlockShape' }
        boxes: { $ref: '#/components/schemas/BlockBoxes' }
        meta: { $ref: '#/components/schemas/BlockMeta' }
      examples:
        - { name: slab, size: [1, 0.5, 1], textures: { all: planks } }
        - { name: oak_stairs, shape: stairs, textures: { all: planks } }
    BlockTypeUpdate:
      type: object
      additionalProperties: false
      properties:
        color: { $ref: '#/components/schemas/Color' }
        textures: { $ref: '#/components/schemas/TextureChoices' }
        speed: { $ref: '#/components/schemas/Speed' }
        meta: { $ref: '#/components/schemas/BlockMeta' }
      examples: [{ color: '#70737a', speed: 1.2 }]
    BlockList:
      type: object
      required: [blocks]
      properties:
        blocks: { type: array, items: { $ref: '#/components/schemas/BlockType' } }
    TextureReceipt:
      type: object
      required: [name, bytes]
      properties:
        name: { $ref: '#/components/schemas/TextureName' }
        bytes: { $ref: '#/components/schemas/Count' }

    # Reading

    Voxel:
      type: object
      required: [block, id, revision]
      properties:
        block: { $ref: '#/components/schemas/BlockName' }
        id: { $ref: '#/components/schemas/BlockId' }
        revision: { $ref: '#/components/schemas/Revision' }
        data: { $ref: '#/components/schemas/Data' }
        data_revision:
          description: The revision that set the data. Both are left out if there is none.
          $ref: '#/components/schemas/Revision'
        light:
          type: object
          required: [sky, block]
          properties:
            sky: { $ref: '#/components/schemas/LightLevel' }
            block: { $ref: '#/components/schemas/LightLevel' }
      examples: [{ block: stone, id: 1, revision: 7 }]
    Quad:
      description: A rectangle of like faces.
      type: object
      required: [pos, size, face, block, ao]
      properties:
        pos:
          description: The least cell whose face the quad covers.
          $ref: '#/components/schemas/LocalPosition'
        size:
          description: The cells covered along x, y and z.
          type: array
          items: { type: integer, minimum: 1, maximum: 32 }
          minItems: 3
          maxItems: 3
        face: { $ref: '#/components/schemas/Face' }
        block: { $ref: '#/components/schemas/BlockId' }
        ao:
          description: >-
            Occlusion from 0 (open) to 3 at the corners (0,0), (1,0), (0,1) and (1,1) of (u,v). On ±x faces (u,v) is
            (z,y); on ±y, (z,x); on ±z, (x,y).
          type: array
          items: { type: integer, minimum: 0, maximum: 3 }
          minItems: 4
          maxItems: 4
    MeshQuads:
      type: object
      required: [quads, skirts]
      properties:
        quads: { type: array, items: { $ref: '#/components/schemas/Quad' } }
        skirts:
          description: Hidden faces on the node's sides. Drawn at a seam between levels, they close it.
          type: array
          items: { $ref: '#/components/schemas/Quad' }
    BatchRequest:
      type: object
      additionalProperties: false
      required: [kind, nodes]
      properties:
        kind: { type: string, enum: [mesh, chunk, light], description: Light is for nodes of level 0 only. }
        nodes: { type: array, maxItems: 1024, items: { $ref: '#/components/schemas/Node' } }
        etags:
          description: In step with `nodes`, the ETag that the caller holds for each, or `null`.
          type: array
          items: { type: [string, 'null'] }
        ao: { type: boolean, default: true, description: Whether meshes have corner occlusion. }
        rev: { $ref: '#/components/schemas/Revision' }
      examples: [{ kind: mesh, nodes: [[0, 0, 0, 0], [3, -1, 0, 2]] }]
    Surface:
      type: object
      required: [revision, counts, voxels]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }
        counts:
          type: object
          required: [empty, surface, interior, boundary]
          properties:
            empty: { $ref: '#/components/schemas/Count' }
            surface:
              description: Filled, with an open face.
              $ref: '#/components/schemas/Count'
            interior:
              description: Filled and hidden.
              $ref: '#/components/schemas/Count'
            boundary:
              description: Filled, at the edge of the world's bounds.
              $ref: '#/components/schemas/Count'
        voxels: { type: array, items: { $ref: '#/components/schemas/SurfaceVoxel' } }
    SurfaceVoxel:
      type: object
      required: [pos, block, faces, state]
      properties:
        pos: { $ref: '#/components/schemas/LocalPosition' }
        block: { $ref: '#/components/schemas/BlockId' }
        faces:
          description: A bit for each open face, from the lowest, in the order `+x -x +y -y +z -z`.
          type: integer
          minimum: 0
          maximum: 63
        state: { type: string, enum: [surface, boundary] }
    Summary:
      type: object
      required: [revision, counts, hash]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }
        counts: { $ref: '#/components/schemas/BlockCounts' }
        cubic_metres:
          description: In a world that is bounded, or whose `voxel_size` is not 1.
          $ref: '#/components/schemas/CubicMetres'
        hash:
          description: XXH64, with seed 0, of the box as `format=raw` gives it.
          type: string
          pattern: '^[0-9a-f]{16}$'
    Heightmap:
      description: Both grids run by x, then z, and hold `null` for an empty column.
      type: object
      required: [revision, heights, blocks]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }
        heights:
          description: The y of the top voxel within the box.
          type: array
          items: { type: array, items: { type: [integer, 'null'] } }
        blocks:
          description: That voxel's block id.
          type: array
          items: { type: array, items: { type: [integer, 'null'] } }
    Ignored: { type: array, description: Blocks to pass through., items: { $ref: '#/components/schemas/BlockRef' } }
    HitTypes:
      description: The kinds of block that count as a hit. Air never does.
      type: array
      items: { $ref: '#/components/schemas/Matter' }
      default: [solid]
    Ray:
      oneOf:
        - $ref: '#/components/schemas/DirectedRay'
        - $ref: '#/components/schemas/Segment'
    DirectedRay:
      type: object
      additionalProperties: false
      required: [origin, direction]
      properties:
        origin: { $ref: '#/components/schemas/Point' }
        direction:
          description: Of any length but zero.
          $ref: '#/components/schemas/Point'
        max_distance: { type: number, minimum: 0, maximum: 16384, default: 256, description: In voxels. }
    Segment:
      type: object
      additionalProperties: false
      required: [origin, to]
      properties:
        origin: { $ref: '#/components/schemas/Point' }
        to: { $ref: '#/components/schemas/Point' }
    RaycastRequest:
      type: object
      additionalProperties: false
      required: [rays]
      properties:
        rays: { type: array, maxItems: 65536, items: { $ref: '#/components/schemas/Ray' } }
        hit: { $ref: '#/components/schemas/HitTypes' }
        ignore: { $ref: '#/components/schemas/Ignored' }
        rev: { $ref: '#/components/schemas/Revision' }
      examples:
        - rays: [{ origin: [0.5, 200, 0.5], direction: [0, -1, 0] }, { origin: [0, 60, 0], to: [40, 0, 9] }]
    RayHit:
      description: '`voxel + normal` is the cell that the ray came from. From inside a block, `distance` is 0.'
      type: object
      required: [voxel, block, normal, point, distance]
      properties:
        voxel: { $ref: '#/components/schemas/Position' }
        block: { $ref: '#/components/schemas/BlockName' }
        normal: { $ref: '#/components/schemas/Normal' }
        point: { $ref: '#/components/schemas/Point' }
        distance: { type: number, minimum: 0, description: In voxels. }
    RaycastReply:
      type: object
      required: [revision, hits]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }
        hits:
          description: In step with `rays`; `null` for a miss.
          type: array
          items:
            oneOf: [{ $ref: '#/components/schemas/RayHit' }, { type: 'null' }]
    Sweep:
      description: A box with continuous corners, and how it would move.
      type: object
      additionalProperties: false
      required: [min, max, move]
      properties:
        min: { $ref: '#/components/schemas/Point' }
        max: { $ref: '#/components/schemas/Point' }
        move: { $ref: '#/components/schemas/Point' }
    SweepRequest:
      type: object
      additionalProperties: false
      required: [sweeps]
      properties:
        sweeps: { type: array, maxItems: 65536, items: { $ref: '#/components/schemas/Sweep' } }
        hit: { $ref: '#/components/schemas/HitTypes' }
        ignore: { $ref: '#/components/schemas/Ignored' }
        rev: { $ref: '#/components/schemas/Revision' }
      examples:
        - sweeps: [{ min: [0.2, 100, 0.2], max: [0.8, 101.8, 0.8], move: [0, -150, 0] }]
    SweepHit:
      description: A box that starts inside a block has `fraction` 0 and the normal `[0,0,0]`.
      type: object
      required: [fraction, distance, normal, voxel, block]
      properties:
        fraction: { type: number, minimum: 0, maximum: 1, description: The share of `move` that is free. }
        distance: { type: number, minimum: 0, description: In voxels. }
        normal: { $ref: '#/components/schemas/Normal' }
        voxel: { $ref: '#/components/schemas/Position' }
        block: { $ref: '#/components/schemas/BlockName' }
    SweepReply:
      type: object
      required: [revision, hits]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }
        hits:
          description: In step with `sweeps`; `null` for a box that got all the way.
          type: array
          items:
            oneOf: [{ $ref: '#/components/schemas/SweepHit' }, { type: 'null' }]

    # Writing

    Actor: { type: string, maxLength: 255, description: "Who writes, in at most 255 bytes. A token's `sub` sets it." }
    As:
      description: For an admin, whom it writes for. That is the commit's `actor`, and zones apply as to them.
      type: string
      minLength: 1
      maxLength: 255
    Data: { description: 'Any JSON of at most 64 KiB, or `null` for none. It goes when its block is replaced by one of another family.' }
    DataChanges:
      description: The voxels whose data changed, if any did.
      type: array
      items:
        type: object
        required: [pos, data]
        properties:
          pos: { $ref: '#/components/schemas/Position' }
          data: { $ref: '#/components/schemas/Data' }
    DataItem:
      type: object
      required: [pos, data, data_revision]
      properties:
        pos: { $ref: '#/components/schemas/Position' }
        data: { $ref: '#/components/schemas/Data' }
        data_revision: { $ref: '#/components/schemas/Revision' }
    DataPage:
      type: object
      required: [revision, items, next]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }
        items: { type: array, items: { $ref: '#/components/schemas/DataItem' } }
        next: { type: [string, 'null'] }
    ZoneName: { type: string, minLength: 1, maxLength: 64, description: 'Printable text of at most 64 bytes, matched in any letter case.' }
    Writers: { type: array, description: 'Actors, matched exactly; 4 KiB in all.', items: { type: string, maxLength: 255 } }
    NewZone:
      type: object
      additionalProperties: false
      required: [min, max, writers]
      properties:
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
        writers: { $ref: '#/components/schemas/Writers' }
      examples: [{ min: [0, 0, 0], max: [15, 255, 15], writers: [ana] }]
    Zone:
      type: object
      required: [name, min, max, writers]
      properties:
        name: { $ref: '#/components/schemas/ZoneName' }
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
        writers: { $ref: '#/components/schemas/Writers' }
    ZoneList:
      type: object
      required: [zones, next]
      properties:
        zones: { type: array, items: { $ref: '#/components/schemas/Zone' } }
        next: { type: [string, 'null'] }
    Tick: { type: integer, minimum: 0, description: "The caller's own clock, by which revisions can be found." }
    Label: { type: string, maxLength: 255, description: 'What the commit does, in at most 255 bytes.' }
    Meta:
      description: >-
        The caller's own JSON, at most 4 KiB, kept in the log and sent with the diff. With `meta`, a write makes a commit
        even if no voxel changes.
    DryRun: { type: boolean, default: false, description: Answer with the receipt but change nothing. }
    IdempotencyKey:
      description: >-
        A repeated key gets the first answer again for 24 hours, also after a restart; with another request, a 409. Keys
        belong to a world and a token's subject. Dry runs and errors do not use theirs up. A key is printable text with no
        space at either end.
      type: string
      minLength: 1
    Only:
      description: Write only over these blocks.
      type: array
      items: { $ref: '#/components/schemas/BlockRef' }
    Hollow: { type: boolean, default: false, description: Write a shell one voxel thick and leave the inside alone. }
    Op:
      description: >-
        A voxel is in a shape when its centre is in it or on its surface. Shapes are clipped to the world's bounds. For
        the limits, a shape visits its clipped bounding box.
      oneOf:
        - $ref: '#/components/schemas/SetOp'
        - $ref: '#/components/schemas/BoxOp'
        - $ref: '#/components/schemas/SphereOp'
        - $ref: '#/components/schemas/CylinderOp'
        - $ref: '#/components/schemas/CopyOp'
        - $ref: '#/components/schemas/DataOp'
    DataOp:
      description: One voxel's data. Its block stays.
      type: object
      additionalProperties: false
      required: [op, pos, data]
      properties:
        op: { type: string, const: data }
        pos: { $ref: '#/components/schemas/Position' }
        data: { $ref: '#/components/schemas/Data' }
        only: { $ref: '#/components/schemas/Only' }
    SetOp:
      description: One voxel. Outside the world's bounds it is a 400.
      type: object
      additionalProperties: false
      required: [op, pos, block]
      properties:
        op: { type: string, const: set }
        pos: { $ref: '#/components/schemas/Position' }
        data: { $ref: '#/components/schemas/Data' }
        block: { $ref: '#/components/schemas/BlockRef' }
        only: { $ref: '#/components/schemas/Only' }
    BoxOp:
      type: object
      additionalProperties: false
      required: [op, min, max, block]
      properties:
        op: { type: string, const: box }
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
        block: { $ref: '#/components/schemas/BlockRef' }
        only: { $ref: '#/components/schemas/Only' }
        hollow: { $ref: '#/components/schemas/Hollow' }
    SphereOp:
      type: object
      additionalProperties: false
      required: [op, center, radius, block]
      properties:
        op: { type: string, const: sphere }
        center: { $ref: '#/components/schemas/Point' }
        radius: { type: number, exclusiveMinimum: 0 }
        sweep:
          description: Move the shape by this much, and write all that it passes through.
          $ref: '#/components/schemas/Point'
        block: { $ref: '#/components/schemas/BlockRef' }
        only: { $ref: '#/components/schemas/Only' }
        hollow: { $ref: '#/components/schemas/Hollow' }
    CylinderOp:
      description: A cylinder at any angle, with flat ends centred on `from` and `to`.
      type: object
      additionalProperties: false
      required: [op, from, to, radius, block]
      properties:
        op: { type: string, const: cylinder }
        from: { $ref: '#/components/schemas/Point' }
        to: { $ref: '#/components/schemas/Point' }
        radius: { type: number, exclusiveMinimum: 0 }
        sweep:
          description: Move the shape by this much, and write all that it passes through.
          $ref: '#/components/schemas/Point'
        block: { $ref: '#/components/schemas/BlockRef' }
        only: { $ref: '#/components/schemas/Only' }
        hollow: { $ref: '#/components/schemas/Hollow' }
    CopyOp:
      type: object
      additionalProperties: false
      required: [op, min, max, to]
      properties:
        op: { type: string, const: copy }
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
        to:
          description: The least corner of the result.
          $ref: '#/components/schemas/Position'
        mirror: { $ref: '#/components/schemas/Mirror' }
        rotate: { $ref: '#/components/schemas/Rotation' }
        air: { type: boolean, default: true, description: Whether air is copied too. }
        only: { $ref: '#/components/schemas/Only' }
        source:
          description: >-
            Another world or revision to copy from. Block types are matched by name, and added where missing. Without
            it, the copy sees the ops before it.
          type: object
          additionalProperties: false
          properties:
            world: { type: string, description: A name or id; this world unless given. }
            rev:
              description: The newest unless given.
              $ref: '#/components/schemas/Revision'
    Expectations:
      description: Refuse the edit, with a 409, unless each of these voxels has that block, that `data_revision`, or both.
      type: array
      items:
        type: object
        additionalProperties: false
        required: [pos]
        properties:
          pos: { $ref: '#/components/schemas/Position' }
          data_revision:
            description: 0 for no data. Without it, `block` is needed.
            $ref: '#/components/schemas/Revision'
          block: { $ref: '#/components/schemas/BlockRef' }
    UnchangedBox:
      description: Refuse the edit, with a 409, if a commit after `since` changed a voxel in this box.
      type: object
      additionalProperties: false
      required: [min, max, since]
      properties:
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
        since: { $ref: '#/components/schemas/Revision' }
    Ops:
      description: May be empty, for a commit that only records `meta`.
      type: array
      maxItems: 100000
      items: { $ref: '#/components/schemas/Op' }
    Edit:
      type: object
      additionalProperties: false
      required: [ops]
      properties:
        ops: { $ref: '#/components/schemas/Ops' }
        expect: { $ref: '#/components/schemas/Expectations' }
        expect_unchanged: { $ref: '#/components/schemas/UnchangedBox' }
        actor: { $ref: '#/components/schemas/Actor' }
        as: { $ref: '#/components/schemas/As' }
        tick: { $ref: '#/components/schemas/Tick' }
        label: { $ref: '#/components/schemas/Label' }
        meta: { $ref: '#/components/schemas/Meta' }
        dry_run: { $ref: '#/components/schemas/DryRun' }
    BatchedEdit:
      type: object
      additionalProperties: false
      required: [ops]
      properties:
        idempotency_key: { $ref: '#/components/schemas/IdempotencyKey' }
        ops: { $ref: '#/components/schemas/Ops' }
        expect: { $ref: '#/components/schemas/Expectations' }
        expect_unchanged: { $ref: '#/components/schemas/UnchangedBox' }
        actor: { $ref: '#/components/schemas/Actor' }
        as: { $ref: '#/components/schemas/As' }
        tick: { $ref: '#/components/schemas/Tick' }
        label: { $ref: '#/components/schemas/Label' }
        meta: { $ref: '#/components/schemas/Meta' }
        dry_run: { $ref: '#/components/schemas/DryRun' }
    EditBatch:
      type: object
      additionalProperties: false
      required: [edits]
      properties:
        edits: { type: array, maxItems: 4096, items: { $ref: '#/components/schemas/BatchedEdit' } }
      examples: [{ edits: [{ ops: [{ op: set, pos: [0, 40, 0], block: stone }] }] }]
    EditResults:
      type: object
      required: [results]
      properties:
        results:
          description: In step with `edits`. A problem has a `status`, and a receipt has none.
          type: array
          items:
            anyOf: [{ $ref: '#/components/schemas/EditReceipt' }, { $ref: '#/components/schemas/Problem' }]
    VoxelWrite:
      description: A block, data, or both.
      type: object
      additionalProperties: false
      properties:
        data: { $ref: '#/components/schemas/Data' }
        block: { $ref: '#/components/schemas/BlockRef' }
        actor: { $ref: '#/components/schemas/Actor' }
        as: { $ref: '#/components/schemas/As' }
        tick: { $ref: '#/components/schemas/Tick' }
        label: { $ref: '#/components/schemas/Label' }
        meta: { $ref: '#/components/schemas/Meta' }
        dry_run: { $ref: '#/components/schemas/DryRun' }
      examples: [{ block: gold_ore }]
    CubicMetres:
      description: Cubic metres by block name.
      type: object
      additionalProperties: { type: number, minimum: 0 }
    Receipt:
      description: The net change of a write. For an import, `min` and `max` are where it was placed, unless it is `truncated`.
      type: object
      required: [revision, changed, removed, placed, chunks]
      properties:
        revision:
          description: The new revision, or the current one if no commit was made.
          $ref: '#/components/schemas/Revision'
        changed:
          description: Voxels that now hold another block.
          $ref: '#/components/schemas/Count'
        removed: { $ref: '#/components/schemas/BlockCounts' }
        placed: { $ref: '#/components/schemas/BlockCounts' }
        data_changed: { $ref: '#/components/schemas/DataChanged' }
        chunks: { type: array, description: 'The chunks whose blocks changed, sorted.', items: { $ref: '#/components/schemas/ChunkPosition' } }
        dry_run: { type: boolean, const: true }
        truncated: { type: boolean, const: true, description: '`chunks` was cut short; `min` and `max` hold the change.' }
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
        added_blocks: { type: array, description: 'The types that the write added, if any.', items: { $ref: '#/components/schemas/BlockName' } }
        notes:
          description: Sentences on what the request matched nothing of, left out, or took otherwise than it was sent.
          type: array
          items: { type: string }
        cubic_metres: { $ref: '#/components/schemas/Volumes' }
    DataChanged: { type: integer, minimum: 1, description: 'Voxels whose data changed, if any did.' }
    Volumes:
      description: In a world that is bounded, or whose `voxel_size` is not 1.
      type: object
      required: [removed, placed]
      properties:
        removed: { $ref: '#/components/schemas/CubicMetres' }
        placed: { $ref: '#/components/schemas/CubicMetres' }
    EditReceipt:
      type: object
      allOf:
        - $ref: '#/components/schemas/Receipt'
      examples:
        - { revision: 42, changed: 17, removed: { stone: 16, iron_ore: 1 }, placed: { air: 17 }, chunks: [[0, 0, 0]] }
    ImportReceipt:
      allOf:
        - $ref: '#/components/schemas/Receipt'
        - type: object
          required: [format, size, occupied, added_blocks, left_out]
          properties:
            format: { type: string, enum: [vox, schem, npy, litematic, schematic, nbt, pack] }
            size:
              description: The size as placed.
              type: array
              items: { $ref: '#/components/schemas/Count' }
              minItems: 3
              maxItems: 3
            occupied:
              description: The file's voxels that are not air.
              $ref: '#/components/schemas/Count'
            added_blocks: { type: array, description: The types that the import added., items: { $ref: '#/components/schemas/BlockName' } }
            left_out:
              description: What the file holds that a world cannot, such as entities and biomes.
              type: array
              items: { type: string }

    # History

    CommitInfo:
      description: What the log says of every commit.
      type: object
      required: [revision, time, actor, tick, label, meta, changed]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }
        time: { $ref: '#/components/schemas/Time' }
        actor: { type: [string, 'null'] }
        by: { type: string, description: The admin who wrote `as` the actor. }
        tick: { type: [integer, 'null'], minimum: 0 }
        label: { type: [string, 'null'] }
        meta: { description: "The writer's own JSON, or `null`." }
        kind: { type: string, enum: [revert, merge], description: 'Left out for any other write, and for reverts by version 1.0.0.' }
        changed: { $ref: '#/components/schemas/Count' }
    Commit:
      allOf:
        - $ref: '#/components/schemas/CommitInfo'
        - type: object
          required: [removed, placed, min, max]
          properties:
            removed: { $ref: '#/components/schemas/BlockCounts' }
            placed: { $ref: '#/components/schemas/BlockCounts' }
            cubic_metres: { $ref: '#/components/schemas/Volumes' }
            data_changed: { $ref: '#/components/schemas/DataChanged' }
            data_min: { $ref: '#/components/schemas/Position' }
            data_max: { $ref: '#/components/schemas/Position' }
            min:
              description: With `max`, the box around the changed blocks; `null` if there are none.
              oneOf: [{ $ref: '#/components/schemas/Position' }, { type: 'null' }]
            max:
              oneOf: [{ $ref: '#/components/schemas/Position' }, { type: 'null' }]
    CommitList:
      type: object
      required: [revision, commits, next]
      properties:
        revision:
          description: The world's newest revision.
          $ref: '#/components/schemas/Revision'
        commits: { type: array, items: { $ref: '#/components/schemas/Commit' } }
        next: { type: [integer, 'null'], description: 'The `after` of the next page, if there is one.' }
    RevisionReply:
      type: object
      required: [revision]
      properties:
        revision: { $ref: '#/components/schemas/Revision' }
    Run:
      description: '`[index,length,block]`: the cells from `index` on, in chunk order, now hold this block id.'
      type: array
      prefixItems:
        - { type: integer, minimum: 0, maximum: 32767 }
        - { type: integer, minimum: 1, maximum: 32768 }
        - $ref: '#/components/schemas/BlockId'
      minItems: 3
      maxItems: 3
    ChunkChange:
      type: object
      required: [chunk]
      properties:
        chunk: { $ref: '#/components/schemas/ChunkPosition' }
        runs:
          description: Exactly the changed voxels, within the box asked for. Left out if `runs` was false, or the commit is past `runs_up_to`.
          type: array
          items: { $ref: '#/components/schemas/Run' }
    StaleMeshes:
      description: The meshes to fetch again at the levels in `lods`, neighbours included.
      type: array
      items: { $ref: '#/components/schemas/Node' }
    Changes:
      type: object
      required: [from, to, changed, removed, placed, chunks]
      properties:
        from: { $ref: '#/components/schemas/Revision' }
        to: { $ref: '#/components/schemas/Revision' }
        changed: { $ref: '#/components/schemas/Count' }
        removed: { $ref: '#/components/schemas/BlockCounts' }
        placed: { $ref: '#/components/schemas/BlockCounts' }
        cubic_metres: { $ref: '#/components/schemas/Volumes' }
        chunks: { type: array, items: { $ref: '#/components/schemas/ChunkChange' } }
        data_changed: { $ref: '#/components/schemas/DataChanged' }
        data: { $ref: '#/components/schemas/DataChanges' }
        stale: { $ref: '#/components/schemas/StaleMeshes' }
    Revert:
      type: object
      additionalProperties: false
      required: [select]
      properties:
        select:
          description: The commits to undo. Give at least one field.
          minProperties: 1
          type: object
          additionalProperties: false
          properties:
            after:
              description: Only commits after this revision.
              $ref: '#/components/schemas/Revision'
            until:
              description: Only commits up to and including this revision.
              $ref: '#/components/schemas/Revision'
            actor: { type: string, description: Only this actor's commits. }
            label: { type: string, description: Only commits with this label. }
            min:
              description: With `max`, only their voxels inside this box.
              $ref: '#/components/schemas/Position'
            max: { $ref: '#/components/schemas/Position' }
        conflicts:
          description: >-
            What to do with a voxel that no longer holds what the chosen commits left there: leave it, or restore it
            anyway. With `skip`, a voxel also goes back no further than another's change between two chosen commits.
          type: string
          enum: [skip, force]
          default: skip
        actor: { $ref: '#/components/schemas/Actor' }
        as: { $ref: '#/components/schemas/As' }
        tick: { $ref: '#/components/schemas/Tick' }
        label: { $ref: '#/components/schemas/Label' }
        meta: { $ref: '#/components/schemas/Meta' }
        dry_run: { $ref: '#/components/schemas/DryRun' }
      examples: [{ select: { actor: ana, after: 0 }, dry_run: true }]
    RevertReceipt:
      allOf:
        - $ref: '#/components/schemas/Receipt'
        - type: object
          required: [skipped]
          properties:
            skipped:
              description: Voxels left alone because others had changed them since.
              $ref: '#/components/schemas/Count'
    Merge:
      type: object
      additionalProperties: false
      required: [source]
      properties:
        source:
          type: object
          additionalProperties: false
          required: [world]
          properties:
            world: { type: string, description: A name or an id. }
            rev: { $ref: '#/components/schemas/Revision' }
        conflicts:
          description: What to do with a voxel that both changed, to different things. A dry run never fails for them.
          type: string
          enum: [fail, ours, theirs]
          default: fail
        min:
          description: With `max`, only this box. The rest is left to a later merge.
          $ref: '#/components/schemas/Position'
        max: { $ref: '#/components/schemas/Position' }
        actor: { $ref: '#/components/schemas/Actor' }
        as: { $ref: '#/components/schemas/As' }
        tick: { $ref: '#/components/schemas/Tick' }
        label: { $ref: '#/components/schemas/Label' }
        meta: { $ref: '#/components/schemas/Meta' }
        dry_run: { $ref: '#/components/schemas/DryRun' }
    Conflicting:
      description: The first 1,000 of a merge's conflicts.
      type: array
      items:
        type: object
        required: [pos, base, ours, theirs]
        properties:
          pos: { $ref: '#/components/schemas/Position' }
          base: { $ref: '#/components/schemas/BlockName' }
          ours: { $ref: '#/components/schemas/BlockName' }
          theirs: { $ref: '#/components/schemas/BlockName' }
          data_differs: { type: boolean, const: true, description: Ours and theirs have different data. }
    MergeReceipt:
      allOf:
        - $ref: '#/components/schemas/Receipt'
        - type: object
          required: [conflicts, conflicting]
          properties:
            conflicts: { $ref: '#/components/schemas/Count' }
            conflicting: { $ref: '#/components/schemas/Conflicting' }
    TagName: { type: string, minLength: 1, maxLength: 64, description: Up to 64 bytes of printable UTF-8. Matched in any ASCII letter case. }
    NewTag:
      type: object
      additionalProperties: false
      properties:
        rev:
          description: The newest, unless given.
          $ref: '#/components/schemas/Revision'
      examples: [{ rev: 0 }]
    Tag:
      type: object
      required: [name, rev]
      properties:
        name: { $ref: '#/components/schemas/TagName' }
        rev: { $ref: '#/components/schemas/Revision' }
    TagList:
      type: object
      required: [tags]
      properties:
        tags: { type: array, items: { $ref: '#/components/schemas/Tag' } }
    Fork:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: { $ref: '#/components/schemas/WorldName' }
        rev:
          description: The newest unless given.
          $ref: '#/components/schemas/Revision'
      examples: [{ name: retry, rev: 0 }]

    # Jobs and health

    NewJob:
      type: object
      additionalProperties: false
      required: [type, world, min, max]
      properties:
        type: { type: string, const: pregenerate }
        world: { type: string, description: A name or id. }
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
      examples: [{ type: pregenerate, world: main, min: [-256, -64, -256], max: [255, 127, 255] }]
    Job:
      type: object
      required: [id, type, world, state, done, total]
      properties:
        id: { type: string }
        type: { type: string, const: pregenerate }
        world: { $ref: '#/components/schemas/WorldId' }
        state:
          description: A job is `done` only once its chunks are durable.
          type: string
          enum: [running, done, cancelled, failed]
        done: { $ref: '#/components/schemas/Count' }
        total:
          description: Every chunk in the box.
          $ref: '#/components/schemas/Count'
        error: { type: string, description: Why it failed. }
    Replication:
      type: object
      required: [role, lineage, epoch, sequence, hash, stream, broker, primary, lag, ready, problem, tokens]
      properties:
        role:
          description: >-
            A daemon with no broker is `alone`. A primary that another has taken over from is `superseded`, and so is a
            restored one that has found its old primary alive.
          type: string
          enum: [alone, primary, follower, superseded]
        lineage:
          description: Shared by a primary, its followers and its backups. Null until a follower has its first copy.
          type: [string, 'null']
        epoch: { type: integer, minimum: 0, description: Rises when a follower is promoted or a backup is restored. }
        sequence: { type: integer, minimum: 0, description: 'The newest write here, counted over all worlds. A daemon that is alone does not count them.' }
        hash:
          description: Of all writes up to there. A follower whose history is the primary's has the same.
          type: string
          pattern: '^[0-9a-f]{16}$'
        stream: { type: [string, 'null'], description: The name of the JetStream stream. }
        broker: { type: boolean, description: 'Whether it is publishing to the stream, or following it, right now.' }
        primary: { type: [string, 'null'], description: "A follower's primary, while that answers." }
        lag:
          description: The writes that a primary has yet to publish, or a follower to apply.
          type: object
          required: [entries, seconds]
          properties:
            entries: { type: integer, minimum: 0 }
            seconds: { type: number, minimum: 0, description: How long the oldest of them has been known here. }
        ready: { type: boolean, description: False if its role or its lag makes `/readyz` fail. }
        problem: { type: [string, 'null'], description: 'What keeps it from publishing, following or being ready.' }
        tokens: { type: boolean, description: Whether it has a secret. }
    Health:
      type: object
      required: [status]
      properties:
        status: { type: string, const: ok }

    # Live: from the client

    MessageId:
      description: The client's own mark, which the answer repeats.
      type: [string, integer]
    ClientMessage:
      oneOf:
        - $ref: '#/components/schemas/SubscribeMessage'
        - $ref: '#/components/schemas/UnsubscribeMessage'
        - $ref: '#/components/schemas/EditMessage'
        - $ref: '#/components/schemas/AuthMessage'
        - $ref: '#/components/schemas/PingMessage'
        - $ref: '#/components/schemas/ShowMessage'
    ShowMessage:
      description: >-
        Replaces all that this socket shows, until it closes. Nothing is stored. It needs a token, if the daemon has
        tokens. With an `id`, it is answered by `shown`.
      type: object
      additionalProperties: false
      required: [type, movers]
      properties:
        type: { type: string, const: presence }
        id: { $ref: '#/components/schemas/MessageId' }
        movers: { type: array, maxItems: 4096, items: { $ref: '#/components/schemas/NewMover' } }
    NewMover:
      type: object
      additionalProperties: false
      required: [key, pos]
      properties:
        key: { type: string, minLength: 1, maxLength: 64, description: Tells it from the socket's others. }
        pos: { $ref: '#/components/schemas/Point' }
        state: { description: Any JSON of at most 1 KiB. }
    SubscribeMessage:
      description: >-
        Asks for the commits that touch a box, or the whole world. It replaces the last subscription: the old box is
        served up to some revision, then comes `subscribed` at that revision, and the client reads there what is new to it.
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { type: string, const: subscribe }
        id: { $ref: '#/components/schemas/MessageId' }
        world:
          description: The world that `since` counts in. If the socket's world has another id, `resync` comes.
          $ref: '#/components/schemas/WorldId'
        min: { $ref: '#/components/schemas/Position' }
        max: { $ref: '#/components/schemas/Position' }
        since:
          description: Replay the commits after this one, at the socket's pace.
          $ref: '#/components/schemas/Revision'
        until:
          description: End at this revision, which need not be made yet. A diff or `progress` always tells of it.
          $ref: '#/components/schemas/Revision'
        lods: { type: array, default: [0], description: The levels that `stale` covers., items: { $ref: '#/components/schemas/Lod' } }
        runs: { type: boolean, default: true, description: Whether each chunk lists its changed voxels. }
        runs_up_to:
          description: A commit that changes more voxels than this, in all, comes without runs. There is no such limit unless it is given.
          $ref: '#/components/schemas/Count'
        encoding:
          description: With `binary`, each message from `subscribed` on is its JSON text in one LZ4 frame.
          type: string
          enum: [json, binary]
          default: json
        light:
          description: Whether each commit says where light may have changed. Commits above and around the box then come too.
          type: boolean
          default: false
        far:
          description: >-
            Whether each commit and `progress` also says where blocks changed outside the box. `progress` then comes only
            after a second with neither.
          type: boolean
          default: false
        presence:
          description: Whether to be told who is in the box, or another box to be told that of.
          default: false
          oneOf: [{ type: boolean }, { $ref: '#/components/schemas/Box' }]
        blocks:
          description: With `changed`, a change of block types is told by `blocks_changed`, which lists only those types.
          type: string
          enum: [all, changed]
          default: all
    UnsubscribeMessage:
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { type: string, const: unsubscribe }
        id: { $ref: '#/components/schemas/MessageId' }
    EditMessage:
      description: An edit, answered by `receipt` or `error`. The receipt may come before or after the diff.
      type: object
      additionalProperties: false
      required: [type, ops]
      properties:
        type: { type: string, const: edit }
        id: { $ref: '#/components/schemas/MessageId' }
        idempotency_key: { $ref: '#/components/schemas/IdempotencyKey' }
        ops: { $ref: '#/components/schemas/Ops' }
        expect: { $ref: '#/components/schemas/Expectations' }
        expect_unchanged: { $ref: '#/components/schemas/UnchangedBox' }
        actor: { $ref: '#/components/schemas/Actor' }
        as: { $ref: '#/components/schemas/As' }
        tick: { $ref: '#/components/schemas/Tick' }
        label: { $ref: '#/components/schemas/Label' }
        meta: { $ref: '#/components/schemas/Meta' }
        dry_run: { $ref: '#/components/schemas/DryRun' }
    AuthMessage:
      description: A fresh token, sent before the old one expires.
      type: object
      additionalProperties: false
      required: [type, token]
      properties:
        type: { type: string, const: auth }
        id: { $ref: '#/components/schemas/MessageId' }
        token: { type: string }
    PingMessage:
      description: Answered by `pong`. Browsers cannot send WebSocket pings, and need this to notice a dead connection.
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { type: string, const: ping }
        id: { $ref: '#/components/schemas/MessageId' }

    # Live: from the daemon

    ServerMessage:
      oneOf:
        - $ref: '#/components/schemas/SubscribedMessage'
        - $ref: '#/components/schemas/UnsubscribedMessage'
        - $ref: '#/components/schemas/DiffMessage'
        - $ref: '#/components/schemas/ProgressMessage'
        - $ref: '#/components/schemas/BlocksMessage'
        - $ref: '#/components/schemas/BlocksChangedMessage'
        - $ref: '#/components/schemas/ResyncMessage'
        - $ref: '#/components/schemas/ReceiptMessage'
        - $ref: '#/components/schemas/AuthenticatedMessage'
        - $ref: '#/components/schemas/PongMessage'
        - $ref: '#/components/schemas/ErrorMessage'
        - $ref: '#/components/schemas/PresenceMessage'
        - $ref: '#/components/schemas/ShownMessage'
    PresenceMessage:
      description: >-
        After each `subscribed`, all who are in the box, the socket's own too. Then what has changed, at most ten times
        a second.
      type: object
      required: [type, present, left]
      properties:
        type: { type: string, const: presence }
        present: { type: array, items: { $ref: '#/components/schemas/Mover' } }
        left: { type: array, description: The ids of those who are gone from the box., items: { type: string } }
    Mover:
      type: object
      required: [id, key, actor, pos, state]
      properties:
        id: { type: string, description: The same for as long as one socket shows one key. }
        key: { type: string }
        actor: { type: [string, 'null'], description: The subject of that socket's token. }
        pos: { $ref: '#/components/schemas/Point' }
        state: { description: 'Its own JSON, or `null`.' }
    ShownMessage:
      type: object
      required: [type]
      properties:
        type: { type: string, const: shown }
        id: { $ref: '#/components/schemas/MessageId' }
    SubscribedMessage:
      description: Diffs follow on from `revision`.
      type: object
      required: [type, world, revision]
      properties:
        type: { type: string, const: subscribed }
        id: { $ref: '#/components/schemas/MessageId' }
        world: { $ref: '#/components/schemas/WorldId' }
        revision: { $ref: '#/components/schemas/Revision' }
    UnsubscribedMessage:
      type: object
      required: [type]
      properties:
        type: { type: string, const: unsubscribed }
        id: { $ref: '#/components/schemas/MessageId' }
    DiffMessage:
      description: Whole commits, in order. A commit that only records `meta` goes to every subscriber.
      type: object
      required: [type, commits]
      properties:
        type: { type: string, const: diff }
        commits: { type: array, minItems: 1, items: { $ref: '#/components/schemas/DiffCommit' } }
    DiffCommit:
      anyOf:
        - $ref: '#/components/schemas/ListedCommit'
        - $ref: '#/components/schemas/TruncatedCommit'
    ListedCommit:
      allOf:
        - $ref: '#/components/schemas/CommitInfo'
        - type: object
          required: [previous, chunks, stale]
          properties:
            previous:
              description: The last revision that this subscriber was told of, so that a gap shows.
              $ref: '#/components/schemas/Revision'
            chunks: { type: array, items: { $ref: '#/components/schemas/ChunkChange' } }
            data: { $ref: '#/components/schemas/DataChanges' }
            stale: { $ref: '#/components/schemas/StaleMeshes' }
            light: { $ref: '#/components/schemas/ChangedLight' }
            far: { $ref: '#/components/schemas/FarChanges' }
    TruncatedCommit:
      description: A commit of more than 1 MiB. Read the box from `min` to `max` again at its revision.
      allOf:
        - $ref: '#/components/schemas/CommitInfo'
        - type: object
          required: [previous, truncated, min, max]
          properties:
            previous: { $ref: '#/components/schemas/Revision' }
            truncated: { type: boolean, const: true }
            min: { $ref: '#/components/schemas/Position' }
            max: { $ref: '#/components/schemas/Position' }
            light: { $ref: '#/components/schemas/ChangedLight' }
            far: { $ref: '#/components/schemas/FarChanges' }
    ProgressMessage:
      description: Nothing has changed in the box up to this revision.
      type: object
      required: [type, revision]
      properties:
        type: { type: string, const: progress }
        revision: { $ref: '#/components/schemas/Revision' }
        far: { $ref: '#/components/schemas/FarChanges' }
    FarChanges:
      description: >-
        For a subscription with `far`: boxes that hold every block outside its own that changed since the last revision
        it was told of, up to this one. Each is `min` and then `max`, and may hold more than changed. It is null if the
        daemon no longer knows; `GET /v1/worlds/{world}/changes` does.
      type: [array, 'null']
      items: { type: array, minItems: 6, maxItems: 6, items: { type: integer } }
    BlocksChangedMessage:
      type: object
      description: >-
        In place of `blocks`, for a subscription with `"blocks":"changed"`: the types that were added or changed. The
        list is empty if only a texture was.
      required: [type, blocks]
      properties:
        type: { type: string, const: blocks_changed }
        blocks: { type: array, items: { $ref: '#/components/schemas/BlockType' } }
    BlocksMessage:
      description: Every block type, after a type or texture changed. It comes before any diff that uses the change.
      type: object
      required: [type, blocks]
      properties:
        type: { type: string, const: blocks }
        blocks: { type: array, items: { $ref: '#/components/schemas/BlockType' } }
    ResyncMessage:
      description: >-
        The subscription has ended, because `since` is pruned, ahead of the world or of another world, or because the
        subscriber stalled. Read again, then subscribe. The socket stays open.
      type: object
      required: [type, revision, world, reason]
      properties:
        type: { type: string, const: resync }
        revision:
          description: The newest revision.
          $ref: '#/components/schemas/Revision'
        world: { $ref: '#/components/schemas/WorldId' }
        reason: { type: string }
    ReceiptMessage:
      allOf:
        - type: object
          required: [type]
          properties:
            type: { type: string, const: receipt }
            id: { $ref: '#/components/schemas/MessageId' }
        - $ref: '#/components/schemas/Receipt'
    AuthenticatedMessage:
      type: object
      required: [type]
      properties:
        type: { type: string, const: authenticated }
        id: { $ref: '#/components/schemas/MessageId' }
    PongMessage:
      type: object
      required: [type]
      properties:
        type: { type: string, const: pong }
        id: { $ref: '#/components/schemas/MessageId' }
    ErrorMessage:
      description: A message was refused. It has an `id` if the message's own could be read.
      type: object
      required: [type, status, code, detail]
      properties:
        type: { type: string, const: error }
        id: { $ref: '#/components/schemas/MessageId' }
        status: { type: integer, minimum: 400, maximum: 599 }
        code: { $ref: '#/components/schemas/ErrorCode' }
        detail: { type: string, minLength: 1 }
        conflict: { $ref: '#/components/schemas/Conflict' }
        conflicts: { $ref: '#/components/schemas/Count' }
        conflicting: { $ref: '#/components/schemas/Conflicting' }
