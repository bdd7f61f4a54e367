! The routines of cudafor that runtime/cudafor/api_*.c implement. Most return a status.

! Errors
integer(4) function cudaGetLastError()
end function
integer(4) function cudaPeekAtLastError()
end function

! Devices
integer(4) function cudaGetDeviceCount(numdev)
  RESULT :: numdev
end function
integer(4) function cudaGetDevice(devnum)
  RESULT :: devnum
end function
integer(4) function cudaSetDevice(devnum)
  GIVEN :: devnum
end function
integer(4) function cudaChooseDevice(devnum, prop)
  import
  RESULT :: devnum
  type(cudaDeviceProp) :: prop
end function
integer(4) function cudaGetDeviceFlags(flags)
  RESULT :: flags
end function
integer(4) function cudaSetDeviceFlags(flags)
  GIVEN :: flags
end function
integer(4) function cudaGetDeviceProperties(prop, devnum)
  import
  type(cudaDeviceProp) :: prop
  GIVEN :: devnum
end function
integer(4) function cudaDeviceGetAttribute(val, attr, devnum)
  RESULT :: val
  GIVEN :: attr, devnum
end function
integer(4) function cudaDeviceGetPCIBusId(pciBusId, len, devnum)
  character(*) :: pciBusId
  GIVEN :: len, devnum
end function
integer(4) function cudaDeviceGetLimit(val, limit)
  RESULT :: val
  GIVEN :: limit
end function
integer(4) function cudaDeviceSetLimit(limit, val)
  GIVEN :: limit, val
end function
integer(4) function cudaDeviceGetCacheConfig(cacheconfig)
  RESULT :: cacheconfig
end function
integer(4) function cudaDeviceSetCacheConfig(cacheconfig)
  GIVEN :: cacheconfig
end function
integer(4) function cudaDeviceGetSharedMemConfig(config)
  RESULT :: config
end function
integer(4) function cudaDeviceSetSharedMemConfig(config)
  GIVEN :: config
end function
integer(4) function cudaDeviceSynchronize()
end function
integer(4) function cudaDeviceReset()
end function
integer(4) function cudaDriverGetVersion(iversion)
  RESULT :: iversion
end function
integer(4) function cudaRuntimeGetVersion(iversion)
  RESULT :: iversion
end function
integer(4) function cudaDeviceCanAccessPeer(canAccessPeer, device, peerDevice)
  RESULT :: canAccessPeer
  GIVEN :: device, peerDevice
end function
integer(4) function cudaDeviceEnablePeerAccess(peerDevice, flags)
  GIVEN :: peerDevice, flags
end function
integer(4) function cudaDeviceDisablePeerAccess(peerDevice)
  GIVEN :: peerDevice
end function
integer(4) function cudaDeviceGetP2PAttribute(val, attr, srcDevice, dstDevice)
  RESULT :: val
  GIVEN :: attr, srcDevice, dstDevice
end function
integer(4) function cudaProfilerStart()
end function
integer(4) function cudaProfilerStop()
end function

! The names that CUDA 4 replaced
integer(4) function cudaThreadSynchronize()
end function
integer(4) function cudaThreadExit()
end function
integer(4) function cudaThreadGetLimit(val, limit)
  RESULT :: val
  GIVEN :: limit
end function
integer(4) function cudaThreadSetLimit(limit, val)
  GIVEN :: limit, val
end function
integer(4) function cudaThreadGetCacheConfig(cacheconfig)
  RESULT :: cacheconfig
end function
integer(4) function cudaThreadSetCacheConfig(cacheconfig)
  GIVEN :: cacheconfig
end function

! Streams
integer(4) function cudaStreamCreate(stream)
  import
  integer(cuda_stream_kind) :: stream
end function
integer(4) function cudaStreamCreateWithFlags(stream, flags)
  import
  integer(cuda_stream_kind) :: stream
  GIVEN :: flags
end function
integer(4) function cudaStreamCreateWithPriority(stream, flags, priority)
  import
  integer(cuda_stream_kind) :: stream
  GIVEN :: flags, priority
end function
integer(4) function cudaStreamDestroy(stream)
  GIVEN :: stream
end function
integer(4) function cudaStreamGetFlags(stream, flags)
  GIVEN :: stream
  RESULT :: flags
end function
integer(4) function cudaStreamGetPriority(stream, priority)
  GIVEN :: stream
  RESULT :: priority
end function
integer(4) function cudaDeviceGetStreamPriorityRange(leastPriority, greatestPriority)
  RESULT :: leastPriority, greatestPriority
end function
integer(4) function cudaStreamQuery(stream)
  GIVEN :: stream
end function
integer(4) function cudaStreamSynchronize(stream)
  GIVEN, optional :: stream
end function
integer(4) function cudaStreamWaitEvent(stream, event, flags)
  import
  GIVEN :: stream
  type(cudaEvent), intent(in) :: event
  GIVEN, optional :: flags
end function

! Default streams: the thread's, or with devptr that of one array. A lone argument is a stream.
integer(4) function cudaforSetDefaultStream(devptr, stream)
  !dir$ ignore_tkr (d) devptr
  MEMORY, optional :: devptr
  GIVEN, optional :: stream
end function
integer(4) function cudaSetStreamDefault(devptr, stream)
  !dir$ ignore_tkr (d) devptr
  MEMORY, optional :: devptr
  GIVEN, optional :: stream
end function
integer(4) function cudaStreamSetDefault(devptr, stream)
  !dir$ ignore_tkr (d) devptr
  MEMORY, optional :: devptr
  GIVEN, optional :: stream
end function
integer(8) function cudaforGetDefaultStream(devptr)
  !dir$ ignore_tkr (d) devptr
  MEMORY, optional :: devptr
end function
integer(8) function cudaGetStreamDefault(devptr)
  !dir$ ignore_tkr (d) devptr
  MEMORY, optional :: devptr
end function
integer(8) function cudaStreamGetDefault(devptr)
  !dir$ ignore_tkr (d) devptr
  MEMORY, optional :: devptr
end function
integer(4) function cudaforReductionSetStream(stream)
  GIVEN :: stream
end function
integer(8) function cudaforReductionGetStream()
end function

! Events
integer(4) function cudaEventCreate(event)
  import
  type(cudaEvent) :: event
end function
integer(4) function cudaEventCreateWithFlags(event, flags)
  import
  type(cudaEvent) :: event
  GIVEN :: flags
end function
integer(4) function cudaEventDestroy(event)
  import
  type(cudaEvent), intent(in) :: event
end function
integer(4) function cudaEventRecord(event, stream)
  import
  type(cudaEvent), intent(in) :: event
  GIVEN, optional :: stream
end function
integer(4) function cudaEventQuery(event)
  import
  type(cudaEvent), intent(in) :: event
end function
integer(4) function cudaEventSynchronize(event)
  import
  type(cudaEvent), intent(in) :: event
end function
integer(4) function cudaEventElapsedTime(time, start, end)
  import
  RESULT :: time
  type(cudaEvent), intent(in) :: start, end
end function

! Graphs
integer(4) function cudaStreamBeginCapture(stream, mode)
  GIVEN :: stream
  GIVEN, optional :: mode
end function
integer(4) function cudaStreamEndCapture(stream, graph)
  import
  GIVEN :: stream
  type(cudaGraph) :: graph
end function
integer(4) function cudaStreamIsCapturing(stream, status)
  GIVEN :: stream
  RESULT :: status
end function
integer(4) function cudaGraphCreate(graph, flags)
  import
  type(cudaGraph) :: graph
  GIVEN :: flags
end function
integer(4) function cudaGraphDestroy(graph)
  import
  type(cudaGraph) :: graph
end function
integer(4) function cudaGraphGetNodes(graph, nodes, numNodes)
  import
  type(cudaGraph) :: graph
  RESULT :: nodes, numNodes
end function
integer(4) function cudaGraphInstantiate(graphExec, graph, flags, logBuffer, bufferSize)
  import
  type(cudaGraphExec) :: graphExec
  type(cudaGraph) :: graph
  GIVEN, optional :: flags, logBuffer, bufferSize
end function
integer(4) function cudaGraphInstantiateWithFlags(graphExec, graph, flags)
  import
  type(cudaGraphExec) :: graphExec
  type(cudaGraph) :: graph
  GIVEN :: flags
end function
integer(4) function cudaGraphUpload(graphExec, stream)
  import
  type(cudaGraphExec) :: graphExec
  GIVEN, optional :: stream
end function
integer(4) function cudaGraphLaunch(graphExec, stream)
  import
  type(cudaGraphExec) :: graphExec
  GIVEN, optional :: stream
end function
integer(4) function cudaGraphExecDestroy(graphExec)
  import
  type(cudaGraphExec) :: graphExec
end function

! Memory. Counts are elements of an array, or bytes after a c_devptr or c_ptr.
integer(4) function cudaMemGetInfo(free, total)
  RESULT :: free, total
end function
integer(4) function cudaMalloc3D(pitchptr, cext)
  import
  type(cudaPitchedPtr) :: pitchptr
  type(cudaExtent) :: cext
end function
integer(4) function cudaMallocHost(hostptr, size)
  import
  type(c_ptr) :: hostptr
  GIVEN :: size
end function
integer(4) function cudaHostAlloc(hostptr, size, flags)
  import
  type(c_ptr) :: hostptr
  GIVEN :: size, flags
end function
integer(4) function cudaFreeHost(hostptr)
  import
  type(c_ptr) :: hostptr
end function
integer(4) function cudaHostRegister(hostptr, count, flags)
  !dir$ ignore_tkr (d) hostptr
  MEMORY :: hostptr
  GIVEN :: count
  GIVEN, optional :: flags
end function
integer(4) function cudaHostUnregister(hostptr)
  !dir$ ignore_tkr (d) hostptr
  MEMORY :: hostptr
end function
integer(4) function cudaHostGetDevicePointer(devptr, hostptr, flags)
  import
  !dir$ ignore_tkr (d) hostptr
  type(c_devptr) :: devptr
  MEMORY :: hostptr
  GIVEN, optional :: flags
end function
integer(4) function cudaHostGetFlags(flags, hostptr)
  !dir$ ignore_tkr (d) hostptr
  RESULT :: flags
  MEMORY :: hostptr
end function
integer(4) function cudaPointerGetAttributes(attr, ptr)
  import
  !dir$ ignore_tkr (d) ptr
  type(cudaPointerAttributes) :: attr
  MEMORY :: ptr
end function
integer(4) function cudaGetSymbolAddress(devptr, symbol)
  import
  !dir$ ignore_tkr (d) symbol
  type(c_devptr) :: devptr
  MEMORY :: symbol
end function
integer(4) function cudaGetSymbolSize(size, symbol)
  !dir$ ignore_tkr (d) symbol
  RESULT :: size
  MEMORY :: symbol
end function
integer(4) function cudaMemPrefetchAsync(devptr, count, device, stream)
  !dir$ ignore_tkr (d) devptr
  MEMORY :: devptr
  GIVEN :: count, device
  GIVEN, optional :: stream
end function
integer(4) function cudaMemAdvise(devptr, count, advice, device)
  !dir$ ignore_tkr (d) devptr
  MEMORY :: devptr
  GIVEN :: count, advice, device
end function
integer(4) function cudaStreamAttachMemAsync(stream, devptr, length, flags)
  !dir$ ignore_tkr (d) devptr
  GIVEN :: stream
  MEMORY :: devptr
  GIVEN, optional :: length, flags
end function

! Copies. The addresses decide the direction, and a stream may stand in the place of kdir.
integer(4) function cudaMemcpy(dst, src, count, kdir)
  !dir$ ignore_tkr (d) dst, (d) src
  MEMORY :: dst, src
  GIVEN :: count
  GIVEN, optional :: kdir
end function
integer(4) function cudaMemcpyAsync(dst, src, count, kdir, stream)
  !dir$ ignore_tkr (d) dst, (d) src
  MEMORY :: dst, src
  GIVEN :: count
  GIVEN, optional :: kdir, stream
end function
integer(4) function cudaMemcpy2D(dst, dpitch, src, spitch, width, height, kdir)
  !dir$ ignore_tkr (d) dst, (d) src
  MEMORY :: dst, src
  GIVEN :: dpitch, spitch, width, height
  GIVEN, optional :: kdir
end function
integer(4) function cudaMemcpy2DAsync(dst, dpitch, src, spitch, width, height, kdir, stream)
  !dir$ ignore_tkr (d) dst, (d) src
  MEMORY :: dst, src
  GIVEN :: dpitch, spitch, width, height
  GIVEN, optional :: kdir, stream
end function
integer(4) function cudaMemcpy3D(p)
  import
  type(cudaMemcpy3DParms) :: p
end function
integer(4) function cudaMemcpy3DAsync(p, stream)
  import
  type(cudaMemcpy3DParms) :: p
  GIVEN, optional :: stream
end function
integer(4) function cudaMemcpyPeer(dst, dstdev, src, srcdev, count)
  !dir$ ignore_tkr (d) dst, (d) src
  MEMORY :: dst, src
  GIVEN :: dstdev, srcdev, count
end function
integer(4) function cudaMemcpyPeerAsync(dst, dstdev, src, srcdev, count, stream)
  !dir$ ignore_tkr (d) dst, (d) src
  MEMORY :: dst, src
  GIVEN :: dstdev, srcdev, count
  GIVEN, optional :: stream
end function
integer(4) function cudaMemcpyToSymbol(symbol, src, count, offset, kdir)
  !dir$ ignore_tkr (d) symbol, (d) src
  MEMORY :: symbol, src
  GIVEN :: count
  GIVEN, optional :: offset, kdir
end function
integer(4) function cudaMemcpyToSymbolAsync(symbol, src, count, offset, kdir, stream)
  !dir$ ignore_tkr (d) symbol, (d) src
  MEMORY :: symbol, src
  GIVEN :: count
  GIVEN, optional :: offset, kdir, stream
end function
integer(4) function cudaMemcpyFromSymbol(dst, symbol, count, offset, kdir)
  !dir$ ignore_tkr (d) dst, (d) symbol
  MEMORY :: dst, symbol
  GIVEN :: count
  GIVEN, optional :: offset, kdir
end function
integer(4) function cudaMemcpyFromSymbolAsync(dst, symbol, count, offset, kdir, stream)
  !dir$ ignore_tkr (d) dst, (d) symbol
  MEMORY :: dst, symbol
  GIVEN :: count
  GIVEN, optional :: offset, kdir, stream
end function

! Fills store a value of the array's type, or a byte after a c_devptr.
integer(4) function cudaMemset(devptr, value, count)
  !dir$ ignore_tkr (d) devptr
  MEMORY :: devptr
  GIVEN :: value, count
end function
integer(4) function cudaMemsetAsync(devptr, value, count, stream)
  !dir$ ignore_tkr (d) devptr
  MEMORY :: devptr
  GIVEN :: value, count
  GIVEN, optional :: stream
end function
integer(4) function cudaMemset2D(devptr, pitch, value, width, height)
  !dir$ ignore_tkr (d) devptr
  MEMORY :: devptr
  GIVEN :: pitch, value, width, height
end function
integer(4) function cudaMemset2DAsync(devptr, pitch, value, width, height, stream)
  !dir$ ignore_tkr (d) devptr
  MEMORY :: devptr
  GIVEN :: pitch, value, width, height
  GIVEN, optional :: stream
end function
integer(4) function cudaMemset3D(pitchptr, value, cext)
  import
  type(cudaPitchedPtr) :: pitchptr
  GIVEN :: value
  type(cudaExtent) :: cext
end function

! Kernels. The translator replaces func with the kernel's cufc_handle_getter.
integer(4) function cudaFuncGetAttributes(attr, func)
  import
  type(cudaFuncAttributes) :: attr
  external :: func
end function
integer(4) function cudaFuncSetAttribute(func, attr, value)
  external :: func
  GIVEN :: attr, value
end function
integer(4) function cudaFuncSetCacheConfig(func, cacheconfig)
  external :: func
  GIVEN :: cacheconfig
end function
integer(4) function cudaFuncSetSharedMemConfig(func, config)
  external :: func
  GIVEN :: config
end function
integer(4) function cudaOccupancyMaxActiveBlocksPerMultiprocessor( &
    numBlocks, func, blockSize, dynamicSMemSize)
  RESULT :: numBlocks
  external :: func
  GIVEN :: blockSize, dynamicSMemSize
end function
integer(4) function cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags( &
    numBlocks, func, blockSize, dynamicSMemSize, flags)
  RESULT :: numBlocks
  external :: func
  GIVEN :: blockSize, dynamicSMemSize, flags
end function
integer(4) function cudaOccupancyMaxPotentialBlockSize( &
    minGridSize, blockSize, func, dynamicSMemSize, blockSizeLimit)
  RESULT :: minGridSize, blockSize
  external :: func
  GIVEN, optional :: dynamicSMemSize, blockSizeLimit
end function
