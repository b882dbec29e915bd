import pytest
from blas import Device, cublas
from libraries import end_context


@pytest.fixture(scope="module")
def context_of_module():
    yield
    end_context()


@pytest.fixture
def blas(context_of_module):
    device = Device()
    yield device
    assert cublas.cublasDestroy_v2(device.handle) == 0
