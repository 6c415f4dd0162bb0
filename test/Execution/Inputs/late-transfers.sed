s/memref.dma_start ([^[]+)\[[^]]*\], ([^[]+)\[[^]]*\], [^,]+, ([^[]+)\[.*/func.call @start(\1, \2, \3) : (memref<4xi32>, memref<4xi32>, memref<1xi32>) -> ()/
s/memref.dma_wait ([^[]+)\[.*/func.call @wait(\1) : (memref<1xi32>) -> ()/
