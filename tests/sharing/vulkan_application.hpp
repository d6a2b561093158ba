// An application on Vulkan 1.2. See application.hpp.
#pragma once

#include <cstring>
#include <list>
#include <set>

#include <dlfcn.h>

#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#define VULKAN_HPP_NO_CONSTRUCTORS
#include <quire/vulkan.hpp>
#include <spirv/point_frag.h>
#include <spirv/point_vert.h>
#include <vulkan/vulkan_raii.hpp>

#include "application.hpp"

namespace quire::test {

namespace api = quire::vulkan;

/// Stands between quire and the driver, by way of the function that `adopt` is given.
struct Spy {
  static PFN_vkVoidFunction instance_function(VkInstance instance, const char* name) {
    if (std::string_view(name) == "vkGetInstanceProcAddr")
      return reinterpret_cast<PFN_vkVoidFunction>(instance_function);
    const PFN_vkVoidFunction real = loader(instance, name);
    if (std::string_view(name) == "vkGetPhysicalDeviceProperties2") return swap<describe>(real);
    return std::string_view(name) == "vkGetDeviceProcAddr" ? swap<device_function>(real) : real;
  }

  static inline const auto loader = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr"));
  static inline std::atomic<bool> is_lost;
  static inline std::atomic<u32> submits;
  static inline std::map<u64, std::string> labels;
  static inline std::set<VkBuffer> destroyed;

 private:
  template <auto ours>
  static inline decltype(ours) theirs;

  template <auto ours>
  static PFN_vkVoidFunction swap(PFN_vkVoidFunction real) {
    if (real == nullptr) return nullptr;
    theirs<ours> = reinterpret_cast<decltype(ours)>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(ours);
  }

  static PFN_vkVoidFunction device_function(VkDevice device, const char* text) {
    const PFN_vkVoidFunction real = theirs<device_function>(device, text);
    const std::string_view name = text;
    if (name == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(device_function);
    if (name == "vkQueueSubmit") return swap<submit>(real);
    if (name == "vkDestroyBuffer") return swap<destroy>(real);
    return name == "vkSetDebugUtilsObjectNameEXT" ? swap<label>(real) : real;
  }

  /// quire gives a CPU driver one submit at a time, which hides what it does on a GPU.
  static void describe(VkPhysicalDevice device, VkPhysicalDeviceProperties2* found) {
    theirs<describe>(device, found);
    if (setting("QUIRE_POSE_AS_GPU", 0) != 0)
      found->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  }

  static VkResult submit(VkQueue queue, u32 count, const VkSubmitInfo* batches, VkFence fence) {
    ++submits;
    return is_lost ? VK_ERROR_DEVICE_LOST : theirs<submit>(queue, count, batches, fence);
  }

  static void destroy(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks* callbacks) {
    destroyed.insert(buffer);
    theirs<destroy>(device, buffer, callbacks);
  }

  static VkResult label(VkDevice device, const VkDebugUtilsObjectNameInfoEXT* name) {
    labels[name->objectHandle] = name->pObjectName;
    return theirs<label>(device, name);
  }
};

/// What an application asks for, which a test may change before the device is made.
struct Wishes {
  explicit Wishes(Features features = Features::fewest) {
    basic.shaderFloat64 = features == Features::with_f64 ? vk::True : vk::False;
  }
  Wishes(const Wishes&) = delete;
  Wishes& operator=(const Wishes&) = delete;

  static constexpr float priority = 1;
  vk::ApplicationInfo application{.apiVersion = vk::ApiVersion12};
  vk::InstanceCreateInfo instance{.pApplicationInfo = &application};
  vk::PhysicalDeviceFeatures basic{.shaderInt64 = vk::True};
  vk::PhysicalDeviceVulkan12Features newer{.uniformBufferStandardLayout = vk::True,
                                           .timelineSemaphore = vk::True,
                                           .bufferDeviceAddress = vk::True};
  vk::DeviceQueueCreateInfo queue{.queueCount = 1, .pQueuePriorities = &priority};
  vk::DeviceCreateInfo device{.pNext = &newer,
                              .queueCreateInfoCount = 1,
                              .pQueueCreateInfos = &queue,
                              .pEnabledFeatures = &basic};
};

class Application {
 public:
  using Span = Page<VkBuffer>;
  struct Buffer {
    vk::BufferCreateInfo made_with;
    vk::raii::DeviceMemory memory = nullptr;
    vk::raii::Buffer object = nullptr;
    u32* mapped = nullptr;

    [[nodiscard]] Span all() const { return {*object, 0, 0, made_with.size / 4}; }
  };
  struct Image {
    vk::ImageCreateInfo made_with;
    vk::raii::DeviceMemory memory = nullptr;
    vk::raii::Image object = nullptr;
    vk::raii::ImageView view = nullptr;
    vk::raii::RenderPass pass = nullptr;
    vk::raii::Framebuffer frame = nullptr;

    [[nodiscard]] VkImage raw() const { return *object; }
  };

  explicit Application(Features features = Features::fewest, void (*change)(Wishes&) = nullptr)
      : wishes_(features) {
    if (change != nullptr) change(wishes_);
    instance_ = {loader_, wishes_.instance};
    physical_ = instance_.enumeratePhysicalDevices().at(0);
    device_ = {physical_, wishes_.device};
    queue_ = device_.getQueue(0, 0);
    pool_ = {device_, vk::CommandPoolCreateInfo{}};
    Spy::is_lost = false;
  }

  explicit Application(const api::Handles& lent)
      : is_lent_(true),
        loader_(lent.get_instance_proc_addr),
        instance_(loader_, lent.instance),
        physical_(instance_, lent.physical_device),
        device_(physical_, lent.device),
        queue_(device_, lent.queue),
        pool_(device_, {.queueFamilyIndex = lent.queue_family}) {}

  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() {
    queue_.waitIdle();
    commands_.clear();
    pool_.clear();
    images_.clear();
    buffers_.clear();
    if (!is_lent_) return;
    device_.release();
    instance_.release();
  }

  [[nodiscard]] api::Handles handles() const {
    return {Spy::instance_function, *instance_, *physical_, *device_, 0, *queue_};
  }
  [[nodiscard]] const VkDeviceCreateInfo& made_with() const { return wishes_.device; }
  [[nodiscard]] Device adopt(const DeviceOptions& options = {}) const {
    return api::adopt(handles(), made_with(), options);
  }
  [[nodiscard]] const vk::raii::Device& device() const { return device_; }
  [[nodiscard]] const vk::raii::Queue& queue() const { return queue_; }
  void lose() { Spy::is_lost = true; }

  /// It starts some way into its memory, as a suballocated one does.
  Buffer& buffer(const Words& words, Uses uses = use::all) {
    using enum vk::BufferUsageFlagBits;
    Buffer& made = buffers_.emplace_back();
    made.made_with = {.size = 4 * words.size(), .usage = eShaderDeviceAddress};
    if ((uses & use::copy_from) != 0) made.made_with.usage |= eTransferSrc;
    if ((uses & use::copy_to) != 0) made.made_with.usage |= eTransferDst;
    made.object = {device_, made.made_with};
    const u64 offset = 3 * made.object.getMemoryRequirements().alignment;
    using enum vk::MemoryPropertyFlagBits;
    made.memory = bind(made.object, offset, eHostVisible | eHostCoherent);
    made.mapped = static_cast<u32*>(made.memory.mapMemory(offset, vk::WholeSize));
    std::ranges::copy(words, made.mapped);
    return made;
  }
  static void destroy(Buffer& buffer) { buffer.object.clear(); }

  Image& target(Target kind, Uses uses, vk::ImageLayout layout = vk::ImageLayout::eGeneral) {
    Image& made = image(kind, uses, layout);
    submit([&](const vk::raii::CommandBuffer& commands) {
      begin_pass(commands, made);
      commands.endRenderPass();
    });
    return made;
  }

  static Array<u32> wrap(const Device& gpu, const Buffer& buffer) {
    return api::wrap<u32>(gpu, *buffer.object, buffer.made_with);
  }
  static AnyArray wrap(const Device& gpu, const Buffer& buffer, Element element) {
    return api::wrap(gpu, *buffer.object, buffer.made_with, element);
  }
  static AnyArray wrap(const Device& gpu, const Span& page) {
    const vk::BufferCreateInfo made_with{.size = 4 * page.count,
                                         .usage = vk::BufferUsageFlagBits::eShaderDeviceAddress};
    return api::wrap<u32>(gpu, page.buffer, made_with);
  }
  static Texture wrap(const Device& gpu, const Image& image) {
    return api::wrap(gpu, image.raw(), image.made_with);
  }
  static VkImage raw(const Texture& texture) { return api::image(texture); }

  Words read(const Span& page) {
    return fetch(page.count, [&](const vk::raii::CommandBuffer& commands, vk::Buffer into) {
      commands.copyBuffer(page.buffer, into, vk::BufferCopy{page.offset, 0, 4 * page.count});
    });
  }

  Words read(VkImage image) {
    return fetch(pixels, [&](const vk::raii::CommandBuffer& commands, vk::Buffer into) {
      const vk::BufferImageCopy all{.imageSubresource = {vk::ImageAspectFlagBits::eColor, 0, 0, 1},
                                    .imageExtent = {width, height, 1}};
      commands.copyImageToBuffer(image, vk::ImageLayout::eGeneral, into, all);
    });
  }

  void write(const Span& page, const Words& words) {
    submit([&](const vk::raii::CommandBuffer& commands) {
      commands.updateBuffer<u32>(page.buffer, page.offset, words);
    });
  }

  void copy(const Span& from, const Span& to) {
    submit([&](const vk::raii::CommandBuffer& commands) {
      commands.copyBuffer(from.buffer, to.buffer,
                          vk::BufferCopy{from.offset, to.offset, 4 * to.count});
      barrier(commands, Stage::eTransfer, Stage::eTransfer);
    });
  }

  Words draw(const Span& vertices, const Span& indices, const Span& counts, const Span& table) {
    const vk::DescriptorSetLayoutBinding binding{0, vk::DescriptorType::eStorageBuffer, 1,
                                                 vk::ShaderStageFlagBits::eVertex};
    const vk::raii::DescriptorSetLayout group(device_, {.bindingCount = 1, .pBindings = &binding});
    const vk::raii::PipelineLayout layout(device_, {.setLayoutCount = 1, .pSetLayouts = &*group});
    const vk::DescriptorPoolSize one{binding.descriptorType, 1};
    const vk::raii::DescriptorPool pool(device_,
                                        {.maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &one});
    const vk::DescriptorSetAllocateInfo wanted{
        .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &*group};
    const vk::DescriptorSet set = device_.allocateDescriptorSets(wanted)[0].release();
    const vk::DescriptorBufferInfo bound{table.buffer, table.offset, 4 * table.count};
    const vk::WriteDescriptorSet entry{
        .dstSet = set, .descriptorCount = 1, .descriptorType = one.type, .pBufferInfo = &bound};
    device_.updateDescriptorSets(entry, {});

    const Image& picture = image(Target::words, use::copy_from, vk::ImageLayout::eGeneral);
    const vk::raii::Pipeline pipeline = make_pipeline(layout, picture.pass);
    submit([&](const vk::raii::CommandBuffer& commands) {
      begin_pass(commands, picture);
      commands.bindPipeline(vk::PipelineBindPoint::eGraphics, pipeline);
      commands.bindDescriptorSets(vk::PipelineBindPoint::eGraphics, layout, 0, set, {});
      commands.bindVertexBuffers(0, vk::Buffer(vertices.buffer), vertices.offset);
      commands.bindIndexBuffer(indices.buffer, indices.offset, vk::IndexType::eUint32);
      commands.drawIndexedIndirect(counts.buffer, counts.offset, 1, 0);
      commands.endRenderPass();
      barrier(commands, Stage::eAllGraphics, Stage::eTransfer);
    });
    return read(picture.raw());
  }

  /// Holds the queue until a timeline semaphore has that value.
  void wait_for(api::Point point) const {
    const vk::PipelineStageFlags all = Stage::eAllCommands;
    const vk::Semaphore semaphore = point.semaphore;
    const vk::TimelineSemaphoreSubmitInfo value{.waitSemaphoreValueCount = 1,
                                                .pWaitSemaphoreValues = &point.value};
    queue_.submit(vk::SubmitInfo{.pNext = &value,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = &semaphore,
                                 .pWaitDstStageMask = &all});
  }

  [[nodiscard]] vk::raii::Semaphore timeline() const {
    const vk::SemaphoreTypeCreateInfo type{.semaphoreType = vk::SemaphoreType::eTimeline};
    return {device_, {.pNext = &type}};
  }

  [[nodiscard]] bool is_reached(api::Point point, Seconds within) const {
    const vk::Semaphore semaphore = point.semaphore;
    const auto nanoseconds = static_cast<u64>(1e9 * within.count());
    return device_.waitSemaphores(
               {.semaphoreCount = 1, .pSemaphores = &semaphore, .pValues = &point.value},
               nanoseconds) == vk::Result::eSuccess;
  }

 private:
  using Stage = vk::PipelineStageFlagBits;
  static constexpr vk::Rect2D area{.extent = {width, height}};

  [[nodiscard]] vk::raii::DeviceMemory bind(const auto& object, u64 offset,
                                            vk::MemoryPropertyFlags wanted) const {
    const vk::MemoryRequirements needs = object.getMemoryRequirements();
    const auto types = physical_.getMemoryProperties().memoryTypes;
    u32 type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (types.at(type).propertyFlags & wanted) != wanted) {
      ++type;
    }
    const vk::MemoryAllocateFlagsInfo flags{.flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
    vk::raii::DeviceMemory memory(
        device_, {.pNext = &flags, .allocationSize = offset + needs.size, .memoryTypeIndex = type});
    object.bindMemory(memory, offset);
    return memory;
  }

  Image& image(Target kind, Uses uses, vk::ImageLayout layout) {
    using enum vk::ImageUsageFlagBits;
    const bool is_depth = kind == Target::depth24;
    Image& made = images_.emplace_back();
    vk::ImageCreateInfo& info = made.made_with;
    info = {.imageType = vk::ImageType::e2D,
            .format = is_depth ? vk::Format::eX8D24UnormPack32 : vk::Format::eR32Uint,
            .extent = {width, height, 1},
            .mipLevels = 1,
            .arrayLayers = 1,
            .usage = is_depth ? eDepthStencilAttachment : eColorAttachment};
    if (kind == Target::multisampled) {
      info.format = vk::Format::eR8Uint;
      info.samples = vk::SampleCountFlagBits::e4;
    }
    if ((uses & use::copy_from) != 0) info.usage |= eTransferSrc;
    if ((uses & use::copy_to) != 0) info.usage |= eTransferDst;
    if ((uses & use::sampled) != 0) info.usage |= eSampled;
    if ((uses & use::storage) != 0) info.usage |= eStorage;
    made.object = {device_, info};
    made.memory = bind(made.object, 0, {});
    const auto aspect =
        is_depth ? vk::ImageAspectFlagBits::eDepth : vk::ImageAspectFlagBits::eColor;
    made.view = {device_,
                 {.image = made.object,
                  .viewType = vk::ImageViewType::e2D,
                  .format = info.format,
                  .subresourceRange = {aspect, 0, 1, 0, 1}}};
    make_pass(made, layout);
    return made;
  }

  /// It clears the image, and leaves it in `layout`.
  void make_pass(Image& image, vk::ImageLayout layout) const {
    const vk::AttachmentDescription attachment{.format = image.made_with.format,
                                               .samples = image.made_with.samples,
                                               .loadOp = vk::AttachmentLoadOp::eClear,
                                               .stencilLoadOp = vk::AttachmentLoadOp::eDontCare,
                                               .finalLayout = layout};
    const vk::AttachmentReference reference{0, vk::ImageLayout::eGeneral};
    vk::SubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &reference};
    if (is_depth(image)) subpass = {.pDepthStencilAttachment = &reference};
    image.pass = {device_, vk::RenderPassCreateInfo{.attachmentCount = 1,
                                                    .pAttachments = &attachment,
                                                    .subpassCount = 1,
                                                    .pSubpasses = &subpass}};
    image.frame = {device_,
                   {.renderPass = image.pass,
                    .attachmentCount = 1,
                    .pAttachments = &*image.view,
                    .width = width,
                    .height = height,
                    .layers = 1}};
  }

  static bool is_depth(const Image& image) {
    return image.made_with.format == vk::Format::eX8D24UnormPack32;
  }

  static void begin_pass(const vk::raii::CommandBuffer& commands, const Image& image) {
    vk::ClearValue clear{.color = {.uint32 = std::array<u32, 4>{cleared_word}}};
    if (is_depth(image)) clear = {.depthStencil = {cleared_depth, 0}};
    commands.beginRenderPass({.renderPass = image.pass,
                              .framebuffer = image.frame,
                              .renderArea = area,
                              .clearValueCount = 1,
                              .pClearValues = &clear},
                             vk::SubpassContents::eInline);
  }

  [[nodiscard]] vk::raii::Pipeline make_pipeline(vk::PipelineLayout layout,
                                                 vk::RenderPass pass) const {
    const vk::raii::ShaderModule vertex(device_,
                                        {.codeSize = sizeof point_vert, .pCode = point_vert});
    const vk::raii::ShaderModule fragment(device_,
                                          {.codeSize = sizeof point_frag, .pCode = point_frag});
    const std::array<vk::PipelineShaderStageCreateInfo, 2> stages{
        {{.stage = vk::ShaderStageFlagBits::eVertex, .module = vertex, .pName = "main"},
         {.stage = vk::ShaderStageFlagBits::eFragment, .module = fragment, .pName = "main"}}};
    const vk::VertexInputBindingDescription binding{.stride = 4};
    const vk::VertexInputAttributeDescription number{.format = vk::Format::eR32Uint};
    const vk::PipelineVertexInputStateCreateInfo input{.vertexBindingDescriptionCount = 1,
                                                       .pVertexBindingDescriptions = &binding,
                                                       .vertexAttributeDescriptionCount = 1,
                                                       .pVertexAttributeDescriptions = &number};
    const vk::PipelineInputAssemblyStateCreateInfo points;
    const vk::Viewport viewport{0, 0, width, height, 0, 1};
    const vk::PipelineViewportStateCreateInfo viewports{
        .viewportCount = 1, .pViewports = &viewport, .scissorCount = 1, .pScissors = &area};
    const vk::PipelineRasterizationStateCreateInfo raster{.lineWidth = 1};
    const vk::PipelineMultisampleStateCreateInfo samples;
    const vk::PipelineColorBlendAttachmentState red{.colorWriteMask =
                                                        vk::ColorComponentFlagBits::eR};
    const vk::PipelineColorBlendStateCreateInfo blend{.attachmentCount = 1, .pAttachments = &red};
    return {device_, nullptr,
            vk::GraphicsPipelineCreateInfo{.stageCount = stages.size(),
                                           .pStages = stages.data(),
                                           .pVertexInputState = &input,
                                           .pInputAssemblyState = &points,
                                           .pViewportState = &viewports,
                                           .pRasterizationState = &raster,
                                           .pMultisampleState = &samples,
                                           .pColorBlendState = &blend,
                                           .layout = layout,
                                           .renderPass = pass}};
  }

  static void barrier(const vk::raii::CommandBuffer& commands, Stage before, Stage after) {
    const vk::MemoryBarrier all{.srcAccessMask = vk::AccessFlagBits::eMemoryWrite,
                                .dstAccessMask = vk::AccessFlagBits::eMemoryRead};
    commands.pipelineBarrier(before, after, {}, all, {}, {});
  }

  void submit(const std::function<void(const vk::raii::CommandBuffer&)>& record) {
    vk::raii::CommandBuffers one(device_, {.commandPool = pool_, .commandBufferCount = 1});
    const vk::raii::CommandBuffer& commands = commands_.emplace_back(std::move(one[0]));
    commands.begin({});
    record(commands);
    commands.end();
    queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands});
  }

  Words fetch(u64 count,
              const std::function<void(const vk::raii::CommandBuffer&, vk::Buffer)>& copy) {
    const Buffer& into = buffer(Words(count));
    submit([&](const vk::raii::CommandBuffer& commands) {
      copy(commands, into.object);
      barrier(commands, Stage::eTransfer, Stage::eHost);
    });
    queue_.waitIdle();
    return {into.mapped, into.mapped + count};
  }

  Wishes wishes_;
  bool is_lent_ = false;
  vk::raii::Context loader_{Spy::loader};
  vk::raii::Instance instance_ = nullptr;
  vk::raii::PhysicalDevice physical_ = nullptr;
  vk::raii::Device device_ = nullptr;
  vk::raii::Queue queue_ = nullptr;
  vk::raii::CommandPool pool_ = nullptr;
  std::vector<vk::raii::CommandBuffer> commands_;
  std::list<Buffer> buffers_;
  std::list<Image> images_;
};

}  // namespace quire::test
