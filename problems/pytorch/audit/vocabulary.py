"""What names mean in PyTorch. A tensor method or torch function that is in none of these sets is compute."""

from __future__ import annotations


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NARROWING_METHODS = words("half bfloat16")
NARROW_TYPES = words("half float16 bfloat16 float8_e4m3fn float8_e5m2 float8e4nv float8e5")

# These give the same data, at most moved or converted.
VIEWS = NARROWING_METHODS | words(
    """contiguous view view_as reshape reshape_as flatten unflatten ravel squeeze squeeze_ unsqueeze unsqueeze_ t
    transpose transpose_ permute movedim moveaxis swapaxes swapdims expand expand_as broadcast_to narrow select slice
    split chunk unbind unfold diagonal as_strided detach detach_ to cuda cpu float double int long bool type type_as
    requires_grad_ pin_memory resize_ resize_as_ record_stream as_subclass toType as_tensor asarray from_numpy
    from_dlpack atleast_1d atleast_2d broadcast_tensors view_as_real view_as_complex"""
)
VIEW_ATTRIBUTES = words("data T mT H mH real imag")

QUERIES = words(
    """size stride dim ndimension numel nelement element_size storage_offset get_device item tolist is_contiguous
    is_floating_point is_complex is_pinned is_tensor is_grad_enabled is_autocast_enabled sizes strides options
    scalar_type dtype device defined is_cuda is_cpu has_value value nbytes itemsize result_type promote_types
    broadcast_shapes finfo iinfo Size manual_seed no_grad enable_grad inference_mode set_grad_enabled
    get_default_dtype Generator"""
)
QUERY_ATTRIBUTES = words("shape dtype device ndim requires_grad layout is_cpu is_leaf grad itemsize nbytes _version")
POINTERS = words("data_ptr mutable_data_ptr const_data_ptr untyped_storage storage numpy __dlpack__")

ALLOCATIONS = words(
    """empty empty_like empty_strided zeros zeros_like ones ones_like full full_like new_empty new_zeros new_ones
    new_full new_tensor tensor scalar_tensor arange linspace eye rand randn rand_like randn_like randint Tensor
    FloatTensor from_blob"""
)
FILLS = words("zero_ fill_")

WEIGHT_NAMES = words("weight bias running_mean running_var in_proj_weight in_proj_bias")
MODULE_SELF_METHODS = NARROWING_METHODS | words("to cuda cpu float double eval train requires_grad_ copy")
PASSIVE_LAYERS = words("Identity Flatten Unflatten")

FRAME_ATTRIBUTES = words("f_back f_locals f_globals tb_frame gi_frame")
