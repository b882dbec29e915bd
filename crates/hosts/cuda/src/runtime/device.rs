//! Choosing, describing and waiting for the device.

use super::properties::{self, Release};
use super::{forward, guard};
use crate::abi::{Out, entries};
use crate::driver::device::{self, Ordinal};
use crate::driver::{VERSION, context};

entries!(
    #[also(cudaDriverGetVersion)]
    fn cudaRuntimeGetVersion(version: Out<i32>) {
        version.put(VERSION)
    }

    fn cudaSetDevice(device: Ordinal) {
        device.check().and_then(|()| context::select_primary())
    }

    fn cudaDeviceReset() {
        context::cuDevicePrimaryCtxReset_v2(Ordinal::ONLY)
    }

    fn cudaSetDeviceFlags(flags: u32) {
        context::cuDevicePrimaryCtxSetFlags_v2(Ordinal::ONLY, flags)
    }

    fn cudaGetDeviceProperties_v2(out: Out<u8>, device: Ordinal) {
        device.check().and_then(|()| out.put_all(properties::bytes(Release::Twelve)))
    }

    fn cudaGetDeviceProperties(out: Out<u8>, device: Ordinal) {
        device.check().and_then(|()| out.put_all(properties::bytes(Release::Thirteen)))
    }
);

forward! {
    cudaGetDeviceCount = device::cuDeviceGetCount (count: Out<i32>);
    cudaDeviceGetAttribute = device::cuDeviceGetAttribute (value: Out<u32>, attribute: u32, device: Ordinal);
    cudaDeviceGetPCIBusId = device::cuDeviceGetPCIBusId (id: Out<u8>, room: i32, device: Ordinal);
    cudaDeviceCanAccessPeer = device::cuDeviceCanAccessPeer (can: Out<i32>, device: Ordinal, peer: Ordinal);
    cudaProfilerStart = device::cuProfilerStart ();
    cudaProfilerStop = device::cuProfilerStop ();
    cudaGetDevice = context::cuCtxGetDevice (device: Out<Ordinal>);
    cudaGetDeviceFlags = context::cuCtxGetFlags (flags: Out<u32>);
    cudaDeviceSynchronize = context::cuCtxSynchronize ();
    cudaThreadSynchronize = context::cuCtxSynchronize ();
    cudaDeviceGetLimit = context::cuCtxGetLimit (value: Out<u64>, limit: u32);
    cudaDeviceSetLimit = context::cuCtxSetLimit (limit: u32, value: u64);
    cudaDeviceGetCacheConfig = context::cuCtxGetCacheConfig (config: Out<u32>);
    cudaDeviceSetCacheConfig = context::cuCtxSetCacheConfig (config: u32);
    cudaDeviceGetStreamPriorityRange = context::cuCtxGetStreamPriorityRange (least: Out<i32>, greatest: Out<i32>);
}
