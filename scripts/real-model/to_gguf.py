"""Converts a SmolLM2 folder to a Q8_0 GGUF. conda-forge's llama.cpp has no converter, and the official one needs torch."""
import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors

if len(sys.argv) != 3:
    sys.exit("Usage: python to_gguf.py MODEL_FOLDER OUT.gguf")
folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_bytes())
tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
vocab = tokenizer["model"]["vocab"]
control = {token["id"] for token in tokenizer["added_tokens"]}
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

out = gguf.GGUFWriter(sys.argv[2], "llama")
out.add_block_count(config["num_hidden_layers"])
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads["q_proj"])
out.add_head_count_kv(heads["k_proj"])
out.add_rope_freq_base(config["rope_theta"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(sorted(vocab, key=vocab.get))
out.add_token_types([gguf.TokenType.CONTROL if i in control else gguf.TokenType.NORMAL for i in range(len(vocab))])
out.add_add_bos_token(False)
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, tensor in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
    assert tensor["dtype"] == "BF16", f"{name} is not BF16"
    data = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
    # llama.cpp rotates neighbouring values, where Hugging Face rotates the two halves of a head.
    if count := heads.get(name.split(".")[-2]):
        data = data.reshape(count, 2, -1, data.shape[1]).swapaxes(1, 2).reshape(data.shape)
    kind = gguf.GGMLQuantizationType.Q8_0 if data.ndim == 2 else gguf.GGMLQuantizationType.F32
    out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(data, kind), raw_dtype=kind)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
